package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.row.RowBuffer;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import java.util.Arrays;

/** Reads an array of structs from one list for each field. An absent list is a null field. */
final class ParallelListsReader implements ColumnReader {
  private final ElementCursor[] lists;
  private final ValueDecoder[] decoders;
  private final boolean[] present;

  ParallelListsReader(ElementCursor[] lists) {
    this.lists = lists;
    this.decoders =
        Arrays.stream(lists)
            .map(list -> new ValueDecoder(list.source().column().type()))
            .toArray(ValueDecoder[]::new);
    this.present = new boolean[lists.length];
  }

  @Override
  public boolean read(RowBuffer out, int container, int cell) {
    int count = openLists();
    if (count == ElementCursor.ABSENT) {
      return false;
    }
    int array = out.startArray(count, Long.BYTES);
    int elementCell = RowBuffer.firstElementCell(array, count);
    for (int element = 0; element < count; element++, elementCell += Long.BYTES) {
      int struct = out.startStruct(lists.length);
      for (int field = 0; field < lists.length; field++) {
        readField(element, field, out, struct);
      }
      out.pointToRest(array, elementCell, struct);
    }
    out.pointToRest(container, cell, array);
    return true;
  }

  private int openLists() {
    int common = ElementCursor.ABSENT;
    String firstName = "";
    for (int field = 0; field < lists.length; field++) {
      ColumnSource source = lists[field].source();
      try {
        int count = lists[field].open();
        present[field] = count != ElementCursor.ABSENT;
        if (common == ElementCursor.ABSENT) {
          common = count;
          firstName = source.column().name();
        } else if (present[field] && count != common) {
          throw new UnfitDataException(
              "it has %d values and '%s' has %d, so they cannot be one array of structs. Declare a struct of arrays."
                  .formatted(count, firstName, common));
        }
      } catch (DataException e) {
        throw source.locate(e);
      }
    }
    return common;
  }

  private void readField(int element, int field, RowBuffer out, int struct) {
    try {
      FeatureValues value = present[field] ? lists[field].element(element) : null;
      decoders[field].readField(
          value, out, struct, RowBuffer.structCell(struct, lists.length, field));
      if (value == null) {
        out.setFieldNull(struct, field);
      }
    } catch (DataException e) {
      throw lists[field].source().locate(e);
    }
  }
}
