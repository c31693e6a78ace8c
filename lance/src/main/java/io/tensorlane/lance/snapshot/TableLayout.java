package io.tensorlane.lance.snapshot;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.workaround.SchemaExport;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** What an append must match: the table's fields with their ids, and its file format. */
public record TableLayout(Schema schema, FormatVersion format, int nextFieldId) {
  public static TableLayout of(OpenVersion version) {
    TableHandle table = version.table();
    FormatVersion format =
        formatOf(version)
            .orElseThrow(
                () ->
                    new UsageException(
                        "The Lance table %s has the file format %s, which cannot be appended to or changed without loss. Write its own rows over it, with save() or REPLACE TABLE, to upgrade it."
                            .formatted(table, version.dataset().getLanceFileFormatVersion())));
    List<Field> fields = SchemaExport.withIds(version);
    // A dropped column's id lives on in the files that hold it.
    IntStream inFiles = version.dataFiles().flatMapToInt(file -> IntStream.of(file.getFields()));
    return new TableLayout(
        new Schema(fields, version.schema().getCustomMetadata()),
        format,
        IntStream.concat(FieldIds.all(fields), inFiles).max().orElse(-1) + 1);
  }

  /** Empty for the first format, and for one of a later Lance. */
  public static Optional<FormatVersion> formatOf(OpenVersion version) {
    return version.cached(
        FormatVersion.class,
        () -> FormatVersion.parse(version.dataset().getLanceFileFormatVersion()));
  }

  public List<Field> fields() {
    return schema.getFields();
  }

  /** Whether neither the name nor the ids of a new column are taken. */
  public boolean hasRoomFor(Field column) {
    return !Names.of(fields()).contains(column.getName())
        && FieldIds.all(List.of(column)).allMatch(id -> id >= nextFieldId);
  }

  /** The schema with more columns at its end. */
  public Schema with(List<Field> added) {
    return new Schema(
        Stream.concat(fields().stream(), added.stream()).toList(), schema.getCustomMetadata());
  }
}
