/** A deflate encoder (RFC 1951) that is several times as fast as zlib on TFRecord data. */
package io.tensorlane.serializer.deflate;
