package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.FeatureSteps;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;

/** Reads an array of arrays or of vectors: from a feature list, or else from ragged features. */
final class StepsReader implements ColumnReader {
  private final ColumnSource source;
  private final ListDecoder decoder;
  private final ColumnReader ragged;

  StepsReader(ColumnSource source, ListDecoder decoder, ColumnReader ragged) {
    this.ragged = ragged;
    this.source = source;
    this.decoder = decoder;
  }

  @Override
  public boolean read(RowBuffer out, int container, int cell) {
    try {
      if (source.openFeatureList()) {
        out.pointToRest(container, cell, appendSteps(out));
        return true;
      } else if (source.openFeature()) {
        throw new UnfitDataException(
            "it is a plain feature, but the column is an array of arrays. Declare it as array<%s>."
                .formatted(source.column().type().sparkType().simpleString()));
      }
    } catch (DataException e) {
      throw source.locate(e);
    }
    return ragged.read(out, container, cell);
  }

  private int appendSteps(RowBuffer out) {
    FeatureSteps steps = source.steps();
    int array = out.startArray(steps.count(), Long.BYTES);
    int cell = RowBuffer.firstElementCell(array, steps.count());
    for (int step = 0; step < steps.count(); step++, cell += Long.BYTES) {
      int start = out.size();
      steps.openStep(step, source.values());
      decoder.append(source.values(), out);
      out.pointToRest(array, cell, start);
    }
    return array;
  }
}
