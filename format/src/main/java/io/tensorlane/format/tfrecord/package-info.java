/** Internal. The TFRecord frame, the Example wire format and how Spark types map to features. */
package io.tensorlane.format.tfrecord;
