package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.pages.FileMetadata;
import io.tensorlane.connector.lance.pages.RowSizes;
import io.tensorlane.format.UnfitDataException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.fragment.DataFile;

/**
 * A data file in which no damage was found, with the ids of the fields whose pages Lance would
 * misread. It has no metadata if it is of the legacy format, or if only Lance can reach it.
 */
record CheckedFile(Optional<FileMetadata> metadata, Set<Integer> misread) {
  static final String MISREAD =
      "Lance 7.0.0 misreads this mix of null structs and of null or empty lists. Store each null struct as a struct of nulls, or the lists inside it as columns of their own.";

  static final CheckedFile OPAQUE = new CheckedFile(Optional.empty(), Set.of());

  double densestRowBytes(DataFile file, Set<Integer> skippedFields) {
    int[] fields = file.getFields();
    int[] columns = file.getColumnIndices();
    return metadata.isEmpty()
        ? 0
        : IntStream.range(0, columns.length)
            .filter(i -> columns[i] >= 0 && !skippedFields.contains(fields[i]))
            .mapToDouble(
                i -> RowSizes.densest(metadata.get(), columns[i], file.getFileMinorVersion() == 0))
            .max()
            .orElse(0);
  }

  /** The columns carry their ids. */
  void requireReadable(List<Field> columns) {
    for (Field column : columns) {
      if (FieldIds.all(List.of(column)).anyMatch(misread::contains)) {
        throw new UnfitDataException(MISREAD).inColumn(column.getName());
      }
    }
  }
}
