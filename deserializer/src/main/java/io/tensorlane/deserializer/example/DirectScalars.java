package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.EntryIndex;
import io.tensorlane.deserializer.wire.RecordIndex;
import io.tensorlane.deserializer.wire.ShortScalar;
import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;

/**
 * A shortcut past a struct's readers for the commonest case by far: one short value that needs no
 * conversion. It works from two arrays, because thousands of readers do not fit the cache.
 */
final class DirectScalars {
  private final RecordIndex record;
  private final EntryIndex features;
  private final int[] slots;

  /** By field, the kind that it takes as it is, or 0. */
  private final int[] kindTags;

  DirectScalars(RecordIndex record, ColumnReader[] fields) {
    this.record = record;
    this.features = record.features();
    this.slots = new int[fields.length];
    this.kindTags = new int[fields.length];
    for (int field = 0; field < fields.length; field++) {
      if (fields[field] instanceof ScalarReader scalar) {
        slots[field] = scalar.slot();
        kindTags[field] = scalar.directKindTag();
      }
    }
  }

  /** False leaves the field to its reader. */
  boolean read(int field, RowBuffer out, int container, int cell) {
    int kindTag = kindTags[field];
    int slot = slots[field];
    if (kindTag == 0 || !features.has(slot)) {
      return false;
    }
    byte[] bytes = record.bytes();
    int start = features.start(slot);
    int end = features.end(slot);
    if (!ShortScalar.isRun(bytes, start, end, kindTag)) {
      return false;
    }
    int run = start + ShortScalar.HEADER_BYTES;
    int length = end - run;
    if (kindTag == Tags.BYTES_LIST) {
      out.point(container, cell, out.append(bytes, run, length), length);
      return true;
    } else if (kindTag == Tags.FLOAT_LIST) {
      if (length == Float.BYTES) {
        out.putInt(cell, LittleEndian.getInt(bytes, run));
      }
      return length == Float.BYTES;
    }
    long value = ShortScalar.soleVarint(bytes, run, end);
    if (value >= 0) {
      out.putLong(cell, value);
    }
    return value >= 0;
  }
}
