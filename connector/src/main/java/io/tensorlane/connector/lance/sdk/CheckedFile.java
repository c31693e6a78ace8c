package io.tensorlane.connector.lance.sdk;

import io.tensorlane.format.UnfitDataException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A data file in which no damage was found, with the ids of the fields whose pages Lance would
 * misread. It has no metadata if it is of the legacy format, or if only Lance can reach it.
 */
record CheckedFile(Optional<FileMetadata> metadata, Set<Integer> misread) {
  static final CheckedFile OPAQUE = new CheckedFile(Optional.empty(), Set.of());

  /** The columns carry their ids. */
  void requireReadable(List<Field> columns) {
    for (Field column : columns) {
      if (FieldIds.all(List.of(column)).anyMatch(misread::contains)) {
        throw new UnfitDataException(
                "Lance 7.0.0 misreads this mix of null structs and of null or empty lists. Store"
                    + " each null struct as a struct of nulls, or the lists inside it as columns of"
                    + " their own.")
            .inColumn(column.getName());
      }
    }
  }
}
