/**
 * Internal, except that the name of {@link io.tensorlane.connector.tfrecord.TfRecordSource} works
 * as a format name. The classes that Spark calls to read and write TFRecord files.
 */
package io.tensorlane.connector.tfrecord;
