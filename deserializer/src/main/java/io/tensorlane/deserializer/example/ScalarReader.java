package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.EntryIndex;
import io.tensorlane.deserializer.wire.RecordIndex;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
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

  int slot() {
    return slot;
  }

  int directKindTag() {
    return directKindTag;
  }

  @Override
  public boolean read(RowBuffer out, int container, int cell) {
    // A null of another type may still take room, as a large decimal does.
    boolean plainNull =
        directKindTag != 0 && !features.has(slot) && !record.featureLists().has(slot);
    return !plainNull && readAny(out, container, cell);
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
