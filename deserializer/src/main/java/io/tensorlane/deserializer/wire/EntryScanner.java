package io.tensorlane.deserializer.wire;

import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;
import org.jspecify.annotations.Nullable;

/** Finds the map entries of a record by their lengths, without looking inside any value. */
final class EntryScanner {
  private EntryScanner() {}

  /** With no sink for feature lists, it skips them as a parser of Examples does. */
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
    for (int at = scanUsualEntries(bytes, start, end, sink); at < end; ) {
      at = scanUsualEntries(bytes, scanAnyField(bytes, at, end, sink), end, sink);
    }
  }

  /**
   * Scans entries that are a key of under 128 bytes and then one value, in under 16 KiB, and gives
   * the position of the first that is not. Most of the time of a narrow read is spent here.
   */
  private static int scanUsualEntries(byte[] bytes, int start, int end, EntrySink sink) {
    int at = start;
    while (at < end) {
      int header = LittleEndian.getInt(bytes, at);
      int keyStart = at + 4;
      int keyEnd;
      // Each entry's position waits for this one's, so it is found in as few steps as can be.
      int next;
      if ((header & 0x80ff80ff) == (Tags.ENTRY | Tags.KEY << 16)) {
        next = at + 2 + ((header >>> 8) & 0xff);
        keyEnd = keyStart + (header >>> 24);
        int valueBytes = next - keyEnd - 2;
        if ((valueBytes | (end - next)) < 0
            || (LittleEndian.getInt(bytes, keyEnd) & 0xffff) != (Tags.VALUE | valueBytes << 8)) {
          break;
        }
      } else {
        long word = LittleEndian.getLong(bytes, at);
        if ((word & 0x80ff8080ffL) != (Tags.ENTRY | 0x8000 | Tags.KEY << 24)) {
          break;
        }
        next = at + 3 + (((header >>> 8) & 0x7f) | ((header >>> 9) & 0x3f80));
        keyStart++;
        keyEnd = keyStart + ((int) (word >>> 32) & 0x7f);
        if (((next - keyEnd) | (end - next)) < 0
            || !isValueField(LittleEndian.getInt(bytes, keyEnd), next - keyEnd)) {
          break;
        }
      }
      at = next;
      sink.accept(bytes, keyStart, keyEnd, keyEnd, at);
    }
    return at;
  }

  /** Whether a header is that of a value field of exactly this size, which is under 16 KiB. */
  private static boolean isValueField(int header, int fieldBytes) {
    if (fieldBytes < 0x80 + 2) {
      return (header & 0xffff) == (Tags.VALUE | (fieldBytes - 2) << 8);
    }
    int length = fieldBytes - 3;
    return (header & 0xffffff)
        == (Tags.VALUE | 0x8000 | (length & 0x7f) << 8 | (length >>> 7) << 16);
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
