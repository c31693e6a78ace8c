package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Optional;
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

  public static boolean exists(TableLocation table) {
    try (Dataset latest = Datasets.openLatest(table).orElse(null)) {
      return latest != null;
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
                        "The Lance table %s has the file format %s, which cannot be appended to without loss. Overwrite it with its own rows to upgrade it."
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

  /** The SDK cannot give the field ids of such a table. */
  private static void requireNoDictionary(TableLocation table, String column, Field field) {
    if (field.getDictionary() != null) {
      throw new UsageException(
          "The Lance table %s cannot be appended to, because column '%s' is a dictionary. Overwrite it with its own rows to store plain values."
              .formatted(table, column));
    }
    field.getChildren().forEach(child -> requireNoDictionary(table, column, child));
  }
}
