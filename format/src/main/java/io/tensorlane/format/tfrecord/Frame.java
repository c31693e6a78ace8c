package io.tensorlane.format.tfrecord;

import java.util.zip.CRC32C;

/**
 * A record's frame: an 8-byte length, its masked CRC32C, the data, and the data's masked CRC32C.
 */
public final class Frame {
  public static final int LENGTH_BYTES = 8;
  public static final int HEADER_BYTES = 12;
  public static final int FOOTER_BYTES = 4;
  public static final int OVERHEAD_BYTES = HEADER_BYTES + FOOTER_BYTES;

  /** The longest record that fits a Java array with its frame and some working room. */
  public static final int MAX_DATA_BYTES = Integer.MAX_VALUE - 1024;

  private static final int MASK_DELTA = 0xa282ead8;

  private Frame() {}

  public static int maskedCrc(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return masked(crc);
  }

  public static int masked(CRC32C crc) {
    return Integer.rotateRight((int) crc.getValue(), 15) + MASK_DELTA;
  }

  /** Whether the 12 bytes here are a length followed by its checksum. */
  public static boolean isHeader(byte[] bytes, int at) {
    return maskedCrc(bytes, at, LENGTH_BYTES) == LittleEndian.getInt(bytes, at + LENGTH_BYTES);
  }

  /** As {@link #isHeader} for a length below 4 GiB. It is quick to say no, which suits searches. */
  public static boolean isPlausibleHeader(byte[] bytes, int at) {
    // Twelve zeros are no header, and a file may hold gigabytes of them.
    return LittleEndian.getInt(bytes, at + Integer.BYTES) == 0
        && (LittleEndian.getInt(bytes, at) | LittleEndian.getInt(bytes, at + LENGTH_BYTES)) != 0
        && isHeader(bytes, at);
  }

  /** The data length that the header here states, unsigned and unchecked. */
  public static long dataLength(byte[] bytes, int at) {
    return LittleEndian.getLong(bytes, at);
  }
}
