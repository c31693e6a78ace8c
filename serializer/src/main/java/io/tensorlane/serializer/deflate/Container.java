package io.tensorlane.serializer.deflate;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;

/** What stands before and after a deflate stream. */
public enum Container {
  /** RFC 1952: one member, with no name and no time. */
  GZIP,
  /** RFC 1950. */
  ZLIB;

  byte[] header() {
    return HexFormat.of().parseHex(this == GZIP ? "1f8b08000000000000ff" : "789c");
  }

  Checksum newChecksum() {
    return this == GZIP ? new CRC32() : new Adler32();
  }

  byte[] trailer(Checksum checksum, long contentBytes) {
    int sum = (int) checksum.getValue();
    return this == GZIP
        ? ByteBuffer.allocate(8)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(sum)
            .putInt((int) contentBytes)
            .array()
        : ByteBuffer.allocate(4).putInt(sum).array();
  }
}
