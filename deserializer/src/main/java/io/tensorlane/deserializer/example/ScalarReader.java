package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.EntryIndex;
import io.tensorlane.deserializer.wire.RecordIndex;
import io.tensorlane.deserializer.wire.ShortScalar;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.LittleEndian;
import io.tensorlane.format.tfrecord.Tags;
import io.tensorlane.format.tfrecord.ValueType;

/** Reads a feature of at most one value. */
final class ScalarReader implements ColumnReader {
  private final ColumnSource source;
  private final ValueDecoder decoder;
  private final RecordIndex record;
  private final EntryIndex features;
  private final int slot;

  /** The kind whose wire value needs no conversion for this column, or 0 if each does. */
  private final int directKindTag;

  ScalarReader(ColumnSource source) {
    ValueType type = source.column().type();
    this.source = source;
    this.decoder = new ValueDecoder(type);
    this.record = source.record();
    this.features = record.features();
    this.slot = source.slot();
    this.directKindTag =
        switch (type.storage()) {
          case LONG, FLOAT, STRING, BINARY -> type.kind().tag();
          default -> 0;
        };
  }

  @Override
  public boolean read(RowBuffer out, int container, int cell) {
    if (directKindTag != 0) {
      if (features.has(slot)) {
        if (readDirect(out, container, cell)) {
          return true;
        }
      } else if (!record.featureLists().has(slot)) {
        return false;
      }
    }
    return readAny(out, container, cell);
  }

  /** The commonest case by far. False leaves the feature to {@link #readAny}. */
  private boolean readDirect(RowBuffer out, int container, int cell) {
    byte[] bytes = record.bytes();
    int start = features.start(slot);
    int end = features.end(slot);
    if (!ShortScalar.isRun(bytes, start, end, directKindTag)) {
      return false;
    }
    int run = start + ShortScalar.HEADER_BYTES;
    int length = end - run;
    if (directKindTag == Tags.BYTES_LIST) {
      int target = out.reserve(length);
      System.arraycopy(bytes, run, out.bytes(), target, length);
      out.point(container, cell, target, length);
      return true;
    } else if (directKindTag == Tags.FLOAT_LIST) {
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

  private boolean readAny(RowBuffer out, int container, int cell) {
    try {
      boolean present = source.openFeature();
      if (!features.has(slot) && source.openFeatureList()) {
        throw new UnfitDataException(
            "it is a feature list, but the column is a single %1$s. Declare it as array<array<%1$s>>."
                .formatted(decoder.typeName()));
      }
      int count = present ? source.values().count() : 0;
      if (count > 1) {
        throw new UnfitDataException(
            "it has %d values, but the column is a single %2$s. Declare it as array<%2$s>."
                .formatted(count, decoder.typeName()));
      }
      decoder.readField(count == 1 ? source.values() : null, out, container, cell);
      return count == 1;
    } catch (DataException e) {
      throw source.locate(e);
    }
  }
}
