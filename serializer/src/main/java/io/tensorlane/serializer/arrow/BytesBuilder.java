package io.tensorlane.serializer.arrow;

import io.tensorlane.format.Utf8Decoder;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings and binary values. */
final class BytesBuilder extends ColumnBuilder {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private final boolean text;
  private final OffsetsBuilder offsets;
  private final GrowingBuffer bytes;
  private final Utf8Decoder utf8 = new Utf8Decoder();
  private int widest;

  BytesBuilder(Target target, boolean text) {
    super(target);
    this.text = text;
    this.offsets = new OffsetsBuilder(target);
    this.bytes = target.memory().newBuffer();
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    // In Spark's binary form a string is laid out as bytes are, and getting it copies nothing.
    boolean inPlace = text || from instanceof UnsafeRow || from instanceof UnsafeArrayData;
    UTF8String value =
        inPlace ? from.getUTF8String(ordinal) : UTF8String.fromBytes(from.getBinary(ordinal));
    int length = value.numBytes();
    offsets.append(length);
    widest = Math.max(widest, length);

    Object base = value.getBaseObject();
    long source = value.getBaseOffset();
    long address = bytes.append(length);
    if (!text) {
      Platform.copyMemory(base, source, null, address, length);
    } else if ((copy(base, source, address, length) & HIGH_BITS) != 0) {
      requireUtf8(value);
    }
    profile.sample().add(address, length);
  }

  @Override
  void appendFields(RowRun rows, int field) {
    if (!offsets.areStored() || !profile.sample().isComplete()) {
      super.appendFields(rows, field);
      return;
    }
    long address = bytes.append(offsets.appendFields(rows, field));
    long suspectBits = text ? HIGH_BITS : 0;
    int longest = widest;
    for (int row = 0; row < rows.size(); row++) {
      long cell = rows.cell(row, field);
      int length = (int) cell;
      long seen = 0;
      int at = 0;
      // In whole words, and one even for a null. The next value overwrites what is too much.
      do {
        long word = rows.word(row, (int) (cell >>> Integer.SIZE) + at);
        Platform.putLong(null, address + at, word);
        seen |= word;
        at += Long.BYTES;
      } while (at < length);
      long unlessEmpty = -length >> 31;
      if ((seen & suspectBits & unlessEmpty) != 0) {
        requireUtf8(rows.row(row).getUTF8String(field));
      }
      address += length;
      longest = Math.max(longest, length);
    }
    widest = longest;
    countFields(rows, field);
  }

  private void requireUtf8(UTF8String value) {
    if (!utf8.accepts(value.getByteBuffer())) {
      throw target.unfit("a string is not UTF-8. Cast the column to binary to store such bytes.");
    }
  }

  /** Copies the bytes, and gives all of them ORed together. */
  private static long copy(@Nullable Object base, long source, long address, int length) {
    long seen = 0;
    int at = 0;
    while (at <= length - Long.BYTES) {
      long word = Platform.getLong(base, source + at);
      Platform.putLong(null, address + at, word);
      seen |= word;
      at += Long.BYTES;
    }
    for (; at < length; at++) {
      byte single = Platform.getByte(base, source + at);
      Platform.putByte(null, address + at, single);
      seen |= single;
    }
    return seen;
  }

  @Override
  long widestBytes() {
    return Math.max(widest, offsets.blankLength());
  }

  @Override
  void appendBlank() {
    offsets.append(offsets.blankLength());
    bytes.appendZeros(offsets.blankLength());
  }

  @Override
  void finishValues(BatchParts parts) {
    offsets.finish(parts);
    parts.add(bytes);
    widest = 0;
  }
}
