package io.tensorlane.lance.datafile;

import com.google.protobuf.InvalidProtocolBufferException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.workaround.DamagedMetadata;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.workaround.MisreadPages;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.fragment.DataFile;

/**
 * A data file in which no damage was found, with the ids of the fields whose pages Lance would
 * misread. It has no metadata if it is of the legacy format, or if only Lance can reach it.
 */
public record CheckedFile(Optional<FileMetadata> metadata, Set<Integer> misread) {
  public static final CheckedFile OPAQUE = new CheckedFile(Optional.empty(), Set.of());

  /**
   * Checks a file's metadata before Lance opens it: by its checksum, or without one by its shape.
   */
  public static CheckedFile of(TableHandle user, DataFile file) {
    TableHandle table = FragmentFiles.holderOf(user, file).orElse(null);
    if (table == null || table.folder().isEmpty()) {
      return OPAQUE;
    }
    String path = FragmentFiles.pathOf(file);
    Checksum checksum = Checksums.find(table, path).orElse(null);
    // A file gets its checksum once it has passed the other check.
    return FragmentFiles.read(
        table,
        path,
        stored ->
            checksum == null
                ? DamagedMetadata.check(stored, file)
                : new CheckedFile(
                    Optional.of(
                        new FileMetadata(checksum.metadataStart(), checksum.readMetadata(stored))),
                    Set.of()));
  }

  /** The sum of the sizes of the fields with these ids. */
  public ColumnSize sizeOf(DataFile file, IntPredicate wanted)
      throws InvalidProtocolBufferException {
    int[] fields = file.getFields();
    int[] columns = file.getColumnIndices();
    ColumnSize size = ColumnSize.NONE;
    for (int i = 0; metadata.isPresent() && i < columns.length; i++) {
      if (columns[i] >= 0 && wanted.test(fields[i])) {
        List<Page> pages = metadata.get().pages(columns[i]);
        size =
            size.plus(
                new ColumnSize(
                    pages.stream().mapToLong(Page::storedBytes).sum(),
                    RowSizes.densest(pages, file.getFileMinorVersion() == 0)));
      }
    }
    return size;
  }

  /** The columns carry their ids. */
  public void requireReadable(List<Field> columns) {
    for (Field column : columns) {
      if (FieldIds.all(List.of(column)).anyMatch(misread::contains)) {
        throw new MisreadPages.Refusal().inColumn(column.getName());
      }
    }
  }
}
