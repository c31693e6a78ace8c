package io.tensorlane.deserializer.wire;

import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;
import org.jspecify.annotations.Nullable;

/** Finds the map entries of a record by their lengths, without looking inside any value. */
final class EntryScanner {
  private EntryScanner() {}

  /** With no sink for feature lists, it passes over them as a parser of Examples does. */
  static void scan(
      byte[] bytes, int start, int end, EntrySink features, @Nullable EntrySink featureLists) {
    FieldReader record = new FieldReader(bytes, start, end);
    while (record.next()) {
      if (record.tag() == Tags.FEATURES) {
        scanMap(bytes, record.start(), record.end(), features);
      } else if (record.tag() == Tags.FEATURE_LISTS && featureLists != null) {
        scanMap(bytes, record.start(), record.end(), featureLists);
      }
    }
  }

  private static void scanMap(byte[] bytes, int start, int end, EntrySink sink) {
    int at = start;
    while (at < end) {
      // The usual entry: a length of one or two bytes, a key under 128 bytes, then one value.
      long word = LittleEndian.getLong(bytes, at);
      int keyField = at + 2;
      int length = (int) (word >>> 8) & 0x7f;
      boolean usual = (word & 0x80ff80ffL) == (Tags.ENTRY | Tags.KEY << 16);
      if ((word & 0x80ff8080ffL) == (Tags.ENTRY | 0x8000 | Tags.KEY << 24)) {
        usual = true;
        word >>>= 8;
        keyField++;
        length |= (int) (word >>> 1) & 0x3f80;
      }
      int keyBytes = (int) (word >>> 24) & 0x7f;
      int keyEnd = keyField + 2 + keyBytes;
      int entryEnd = keyField + length;
      if (usual
          && length <= end - keyField
          && keyBytes + 2 < length
          && Wire.soleFieldContent(bytes, keyEnd, entryEnd, Tags.VALUE) != Wire.NO_MATCH) {
        sink.accept(bytes, keyField + 2, keyEnd, keyEnd, entryEnd);
        at = entryEnd;
      } else {
        at = scanAnyField(bytes, at, end, sink);
      }
    }
  }

  private static int scanAnyField(byte[] bytes, int at, int end, EntrySink sink) {
    FieldReader map = new FieldReader(bytes, at, end);
    if (map.next() && map.tag() == Tags.ENTRY) {
      int keyStart = at;
      int keyEnd = at;
      int valueStart = map.start();
      boolean beforeValue = true;
      for (FieldReader entry = map.content(); entry.next(); ) {
        if (entry.tag() == Tags.KEY) {
          if (keyEnd > keyStart) {
            // No sink sees a key that another replaces.
            new Utf8().requireValidKey(bytes, keyStart, keyEnd);
          }
          keyStart = entry.start();
          keyEnd = entry.end();
        }
        beforeValue &= entry.tag() != Tags.VALUE;
        if (beforeValue) {
          valueStart = entry.end();
        }
      }
      sink.accept(bytes, keyStart, keyEnd, valueStart, map.end());
    }
    return map.end();
  }
}
