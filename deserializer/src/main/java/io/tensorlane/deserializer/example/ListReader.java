package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.format.DataException;

/** Reads a flat array or an ML vector. */
final class ListReader implements ColumnReader {
  private final ColumnSource source;
  private final ElementCursor elements;
  private final ListDecoder decoder;

  ListReader(ColumnSource source, ListDecoder decoder) {
    this.source = source;
    this.elements = new ElementCursor(source);
    this.decoder = decoder;
  }

  @Override
  public boolean read(RowBuffer out, int container, int cell) {
    try {
      int count = elements.open();
      if (count == ElementCursor.ABSENT) {
        return false;
      }
      int start = out.size();
      if (elements.isFromSteps()) {
        decoder.append(elements, count, out);
      } else {
        decoder.append(source.values(), out);
      }
      out.pointToRest(container, cell, start);
      return true;
    } catch (DataException e) {
      throw source.locate(e);
    }
  }
}
