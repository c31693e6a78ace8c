package io.tensorlane.serializer.example;

import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.Tags;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Prepends the entry of one value. All that precedes the value follows from its length, so for
 * short values that header is encoded once for each length, and then stored a word at a time.
 */
final class ScalarWriter implements FieldWriter {
  private static final int CACHED_LENGTHS = 64;

  private final String name;
  private final int ordinal;
  private final int kindTag;
  private final ValueEncoder encoder;
  private final EntryKey key;
  private final long[][] headers = new long[CACHED_LENGTHS][];
  private final int[] headerBytes = new int[CACHED_LENGTHS];

  ScalarWriter(Layout.Scalar column, int ordinal) {
    this.name = column.name();
    this.ordinal = ordinal;
    this.kindTag = column.type().kind().tag();
    this.encoder = new ValueEncoder(column.type());
    this.key = new EntryKey(name);
  }

  @Override
  public void prepend(InternalRow row, ReverseBuffer out) {
    if (row.isNullAt(ordinal)) {
      return;
    }
    int sizeBefore = out.size();
    try {
      encoder.prependBare(row, ordinal, out);
    } catch (DataException e) {
      throw e.inColumn(name);
    }
    int length = out.size() - sizeBefore;
    long[] header = length < CACHED_LENGTHS ? headers[length] : null;
    if (header != null) {
      out.prependWords(header, headerBytes[length]);
    } else {
      encodeHeader(out, sizeBefore, length);
    }
  }

  private void encodeHeader(ReverseBuffer out, int sizeBefore, int length) {
    out.wrap(Tags.RUN, sizeBefore);
    out.wrap(kindTag, sizeBefore);
    key.wrapValue(out, sizeBefore);
    if (length < CACHED_LENGTHS) {
      headerBytes[length] = out.size() - sizeBefore - length;
      headers[length] = out.firstBytesAsWords(headerBytes[length]);
    }
  }
}
