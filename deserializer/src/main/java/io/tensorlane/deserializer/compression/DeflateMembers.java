package io.tensorlane.deserializer.compression;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * Inflates gzip or zlib members to the end of the stream. The JDK's streams take a cut or damaged
 * later member for the end, and the libraries' lose what they had inflated when they fail.
 */
final class DeflateMembers extends BulkInputStream {
  private static final int HAS_HEADER_CRC = 2;
  private static final int HAS_EXTRA = 4;
  private static final int HAS_NAME = 8;
  private static final int HAS_COMMENT = 16;

  private final InputStream in;
  private final boolean gzip;
  private final Inflater inflater;
  private final CRC32 crc = new CRC32();
  private final ByteBuffer input = ByteBuffer.allocate(64 << 10).flip();
  private boolean inMember;
  private @Nullable ZipException pendingFault;

  private DeflateMembers(InputStream in, boolean gzip) {
    this.in = in;
    this.gzip = gzip;
    this.inflater = new Inflater(/* nowrap= */ gzip);
  }

  static InputStream gzip(InputStream in) {
    return new DeflateMembers(in, true);
  }

  static InputStream zlib(InputStream in) {
    return new DeflateMembers(in, false);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int inflated = 0;
    while (inflated == 0 && length > 0) {
      if (pendingFault != null) {
        throw pendingFault;
      } else if (!inMember) {
        if (!hasInput()) {
          return -1;
        }
        startMember();
      } else if (inflater.finished()) {
        endMember();
      } else {
        inflated = inflate(target, offset, length);
      }
    }
    return inflated;
  }

  @Override
  public void close() throws IOException {
    inflater.end();
    in.close();
  }

  private int inflate(byte[] target, int offset, int length) throws IOException {
    boolean inputEnded = !hasInput();
    inflater.setInput(input);
    long before = inflater.getBytesWritten();
    try {
      if (inflater.inflate(target, offset, length) == 0 && !inflater.finished()) {
        if (inflater.needsDictionary()) {
          throw new ZipException("it needs a preset dictionary");
        } else if (inputEnded) {
          throw new EOFException();
        }
      }
    } catch (DataFormatException e) {
      pendingFault = new ZipException(e.getMessage());
    }
    int inflated = (int) (inflater.getBytesWritten() - before);
    if (gzip) {
      crc.update(target, offset, inflated);
    }
    return inflated;
  }

  private void startMember() throws IOException {
    inflater.reset();
    crc.reset();
    inMember = true;
    if (!gzip) {
      return;
    }
    if (readNumber(1) != 0x1f || readNumber(2) != 0x088b) {
      throw new ZipException("other bytes follow a gzip member");
    }
    long flags = readNumber(1);
    skipInput(6); // The time, the level and the operating system.
    if ((flags & HAS_EXTRA) != 0) {
      skipInput(readNumber(2));
    }
    if ((flags & HAS_NAME) != 0) {
      skipText();
    }
    if ((flags & HAS_COMMENT) != 0) {
      skipText();
    }
    if ((flags & HAS_HEADER_CRC) != 0) {
      skipInput(2);
    }
  }

  private void endMember() throws IOException {
    inMember = false;
    if (gzip
        && (readNumber(4) != crc.getValue()
            || (int) readNumber(4) != (int) inflater.getBytesWritten())) {
      throw new ZipException("a member's checksum does not match");
    }
  }

  private void skipText() throws IOException {
    while (readNumber(1) != 0) {
      // The text ends with a zero.
    }
  }

  private void skipInput(long count) throws IOException {
    for (long i = 0; i < count; i++) {
      readNumber(1);
    }
  }

  private long readNumber(int byteCount) throws IOException {
    long number = 0;
    for (int i = 0; i < byteCount; i++) {
      if (!hasInput()) {
        throw new EOFException();
      }
      number |= (input.get() & 0xffL) << (8 * i);
    }
    return number;
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer was allocated here, at offset 0.
  private boolean hasInput() throws IOException {
    if (!input.hasRemaining()) {
      int read = in.read(input.array());
      input.position(0).limit(Math.max(read, 0));
    }
    return input.hasRemaining();
  }
}
