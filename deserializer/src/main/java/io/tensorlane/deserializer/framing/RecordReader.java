package io.tensorlane.deserializer.framing;

import io.tensorlane.format.DataException;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.io.Closeable;
import java.io.IOException;

/** The records of one split, each valid in the reader's own buffer until the next is read. */
public final class RecordReader implements Closeable {
  private final String source;
  private final ByteWindow window;
  private final SplitEnd splitEnd;
  private final FramingRules rules;
  private final DropListener listener;
  private final DamageRecovery recovery;
  private long position;
  private int offset;
  private int length;

  RecordReader(
      String source,
      ByteWindow window,
      SplitEnd splitEnd,
      FramingRules rules,
      DropListener listener) {
    this.source = source;
    this.window = window;
    this.splitEnd = splitEnd;
    this.rules = rules;
    this.listener = listener;
    this.recovery = new DamageRecovery(window);
  }

  public boolean next() throws IOException {
    try {
      while (true) {
        position = window.position();
        if (splitEnd.isReached(position)) {
          return false;
        } else if (!window.require(Frame.HEADER_BYTES)) {
          if (!finishStream()) {
            return false;
          }
        } else if (readFrame()) {
          return true;
        }
      }
    } catch (DataException e) {
      throw locate(e);
    }
  }

  /**
   * Fails if the next split does not start at a record, as reading on would. Damage on the way is
   * left for a query that wants those records.
   */
  public void checkNextSplit() throws IOException {
    if (splitEnd.hasNextSplit()) {
      FramingRules lenient =
          new FramingRules(rules.verifyChecksums(), rules.maxRecordBytes(), true);
      try (RecordReader rest =
          new RecordReader(source, splitEnd.windowAt(position), splitEnd, lenient, fault -> {})) {
        while (rest.next()) {
          // Only the end matters.
        }
      }
    }
  }

  /** The array that holds the current record, with the padding that the decoders need. */
  public byte[] bytes() {
    return window.bytes();
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  /** Where the current record's frame begins, in the file's uncompressed content. */
  public long position() {
    return position;
  }

  /** Adds the file and the current record's position to a fault. */
  public DataException locate(DataException fault) {
    return fault.inFile(source, position);
  }

  @Override
  public void close() throws IOException {
    window.close();
  }

  /** False if the frame was dropped. */
  private boolean readFrame() throws IOException {
    if (!Frame.isHeader(window.bytes(), window.start())) {
      reject(
          position == 0
              ? "the checksum of the first record's length does not match: the file is damaged, or"
                  + " is not a TFRecord file."
              : "the checksum of a record's length does not match: the file is damaged.");
      recovery.skipDamagedHeader();
      return false;
    }
    long dataBytes = Frame.dataLength(window.bytes(), window.start());
    if (dataBytes < 0 || dataBytes > rules.maxRecordBytes()) {
      rejectOversized(dataBytes);
      recovery.skipOversized(dataBytes);
      return false;
    }
    length = (int) dataBytes;
    int frameBytes = length + Frame.OVERHEAD_BYTES;
    if (!window.mayHold(frameBytes) || !window.require(frameBytes)) {
      rejectCut("a record of " + length + " bytes");
      recovery.skipDamagedData(frameBytes);
      return false;
    }
    offset = window.start() + Frame.HEADER_BYTES;
    byte[] bytes = window.bytes();
    if (rules.verifyChecksums()
        && Frame.maskedCrc(bytes, offset, length) != LittleEndian.getInt(bytes, offset + length)) {
      reject("the checksum of a record's data does not match: the file is damaged.");
      recovery.skipDamagedData(frameBytes);
      return false;
    }
    window.advance(frameBytes);
    return true;
  }

  /** Deals with less than a header at the end. True if that moved the position. */
  private boolean finishStream() {
    int leftOver = window.available();
    if (leftOver > 0) {
      rejectCut("a record's header");
      window.advance(leftOver);
      return true;
    }
    MalformedDataException damage = window.takeStreamDamage();
    if (damage != null) {
      reject(damage);
    }
    return false;
  }

  private void rejectOversized(long dataBytes) {
    boolean fitsFile = dataBytes > 0 && window.mayHold(dataBytes);
    reject(
        "a record of %s bytes is longer than maxRecordBytes (%d)%s."
            .formatted(
                Long.toUnsignedString(dataBytes),
                rules.maxRecordBytes(),
                fitsFile
                    ? ". Raise that option if the length is right"
                    : " and than the file, which is truncated or forged"));
  }

  private void rejectCut(String part) {
    MalformedDataException damage = window.takeStreamDamage();
    if (damage != null) {
      reject(damage);
    } else {
      reject("the file is truncated: it ends inside " + part + ".");
    }
  }

  private void reject(String cause) {
    reject(new MalformedDataException(cause + splitEnd.caveat()));
  }

  private void reject(MalformedDataException fault) {
    if (!rules.dropMalformed()) {
      throw fault;
    }
    listener.dropped(locate(fault));
  }
}
