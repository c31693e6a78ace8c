/** Internal. Tells how a TFRecord file is compressed, and decompresses it. */
package io.tensorlane.deserializer.compression;
