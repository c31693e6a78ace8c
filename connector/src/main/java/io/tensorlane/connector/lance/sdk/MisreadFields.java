package io.tensorlane.connector.lance.sdk;

import io.tensorlane.format.UnfitDataException;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/** The ids of the fields whose pages in one data file Lance would misread. */
record MisreadFields(Set<Integer> ids) {
  static final MisreadFields NONE = new MisreadFields(Set.of());

  /** The columns carry their ids. */
  void requireReadable(List<Field> columns) {
    for (Field column : columns) {
      if (FieldIds.all(List.of(column)).anyMatch(ids::contains)) {
        throw new UnfitDataException(
                "Lance 7.0.0 misreads this mix of null structs and of null or empty lists. Store"
                    + " each null struct as a struct of nulls, or the lists inside it as columns of"
                    + " their own.")
            .inColumn(column.getName());
      }
    }
  }
}
