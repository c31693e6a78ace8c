package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/** What an append must match: the table's fields with their ids, and its file format. */
public record TableLayout(Schema schema, FormatVersion format, int nextFieldId) {
  /** Empty if there is no table. */
  public static Optional<TableLayout> find(TableLocation table) {
    try (Dataset latest = Datasets.openLatest(table).orElse(null)) {
      return latest == null ? Optional.empty() : Optional.of(of(table, latest));
    }
  }

  public static TableLayout of(TableVersion version) {
    try (Dataset dataset = Datasets.open(version)) {
      return of(version.location(), dataset);
    }
  }

  public static boolean exists(TableLocation table) {
    try (Dataset latest = Datasets.openLatest(table).orElse(null)) {
      return latest != null;
    }
  }

  public static boolean isEmptyFolder(TableLocation table) {
    try {
      TableFolder folder = table.folder().orElse(null);
      return folder != null
          && folder.kindOf("") == TableFolder.Kind.FOLDER
          && folder.list("").isEmpty();
    } catch (IOException e) {
      throw LanceException.of("list", table, e);
    }
  }

  /** Refuses to start a table among other files. */
  public static void requireTableOrVacant(TableLocation table) {
    if (!exists(table)) {
      TableFiles.requireVacant(table);
    }
  }

  static TableLayout of(TableLocation table, Dataset dataset) {
    String version = dataset.getLanceFileFormatVersion();
    FormatVersion format =
        FormatVersion.parse(version)
            .orElseThrow(
                () ->
                    new UsageException(
                        "The Lance table %s has the file format %s, which cannot be appended to or changed without loss. Write its own rows over it, with save() or REPLACE TABLE, to upgrade it."
                            .formatted(table, version)));
    try {
      Schema schema = CData.schemaOf(dataset);
      schema.getFields().forEach(column -> requireNoDictionary(table, column.getName(), column));
      List<Field> fields = FieldIds.copy(schema.getFields(), dataset.getLanceSchema().fields());
      // A dropped column's id lives on in the files that hold it.
      IntStream inFiles =
          dataset.getFragments().stream()
              .flatMap(fragment -> fragment.metadata().getFiles().stream())
              .flatMapToInt(file -> IntStream.of(file.getFields()));
      return new TableLayout(
          new Schema(fields, schema.getCustomMetadata()),
          format,
          IntStream.concat(FieldIds.all(fields), inFiles).max().orElse(-1) + 1);
    } catch (UsageException e) {
      throw e;
    } catch (Exception e) {
      throw LanceException.of("find the field ids of", table, e);
    }
  }

  /**
   * Those of the named new columns that the table does not have yet. Fails if another job has
   * changed it so that files of this kind no longer fit.
   */
  List<Field> columnsToAdd(FileSpec files, Set<String> newColumns) {
    Map<String, Field> unwritten = new HashMap<>();
    schema.getFields().forEach(field -> unwritten.put(field.getName(), field));
    List<Field> added = new ArrayList<>();
    boolean fits = format == files.format;
    for (Field field : files.schema().getFields()) {
      Field stored = unwritten.remove(field.getName());
      if (stored == null) {
        fits &= newColumns.contains(field.getName()) && hasRoomFor(field);
        added.add(field);
      } else {
        fits &= FieldIds.areInterchangeable(field, stored);
      }
    }
    if (!fits || !unwritten.values().stream().allMatch(Field::isNullable)) {
      throw new LanceException(
          "Another job changed the columns or the file format of %s during this write, so nothing was committed. Run it again."
              .formatted(files.table));
    }
    return added;
  }

  /** Whether neither the name nor the ids of a new column are taken. */
  boolean hasRoomFor(Field column) {
    return !Names.of(schema.getFields()).contains(column.getName())
        && FieldIds.all(List.of(column)).allMatch(id -> id >= nextFieldId);
  }

  /** The SDK cannot give the field ids of such a table. */
  private static void requireNoDictionary(TableLocation table, String column, Field field) {
    if (field.getDictionary() != null) {
      throw new UsageException(
          "The Lance table %s cannot be appended to or changed, because column '%s' is a dictionary. Write its own rows over it, with save() or REPLACE TABLE, to store plain values."
              .formatted(table, column));
    }
    field.getChildren().forEach(child -> requireNoDictionary(table, column, child));
  }
}
