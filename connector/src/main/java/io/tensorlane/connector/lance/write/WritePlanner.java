package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.ArrowMemory;
import io.tensorlane.connector.lance.sdk.FieldIds;
import io.tensorlane.connector.lance.sdk.FileSpec;
import io.tensorlane.connector.lance.sdk.FormatVersion;
import io.tensorlane.connector.lance.sdk.Intent;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.TableMetadata;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.serializer.arrow.BatchBuilder;
import io.tensorlane.serializer.arrow.WriteRules;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Works out on the driver what the files hold, so that rows which cannot fit fail before any task.
 */
final class WritePlanner {
  /** A fragment takes one file for its new columns, however large. */
  private static final long NO_BYTE_LIMIT = 1L << 60;

  record Plan(Intent intent, LanceWriterFactory writers) {}

  private final WriteRequest request;
  private final TableLocation table;
  private final StructType given;
  private final WriteSettings settings;
  private final boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();

  WritePlanner(WriteRequest request) {
    if (request.columns().isEmpty()) {
      throw new UsageException("A Lance table needs at least one column.");
    }
    this.request = request;
    this.table = request.table();
    table.requireWritable();
    this.settings = WriteSettings.parse(request.options());
    this.given =
        NewColumns.withVectorSizes(request.columns(), settings.vectorSizes(), caseSensitive);
  }

  Plan plan() {
    Intent replace = new Intent.Replace(request.properties().isEmpty());
    return switch (request.mode()) {
      case APPEND ->
          TableLayout.find(table)
              .map(this::append)
              .orElseGet(() -> newTable(new Intent.Append(false, Set.of())));
      case TRUNCATE ->
          TableLayout.find(table).map(this::truncate).orElseGet(() -> newTable(replace));
      case REPLACE -> newTable(replace);
      case CREATE, CREATE_IF_ABSENT -> newTable(new Intent.Create());
    };
  }

  /** A column that is not given is left out of the files, and Lance reads it as null. */
  Plan append(TableLayout layout) {
    List<Field> stored = layout.schema().getFields();
    List<String> names = Names.of(stored);
    BitSet present = new BitSet();
    List<StructField> extra = new ArrayList<>();
    for (StructField column : given.fields()) {
      int index = Names.indexOf(names, column.name(), caseSensitive);
      if (index >= 0) {
        present.set(index);
      } else if (settings.mergeSchema()) {
        extra.add(column);
      } else {
        throw new UsageException(
            "The Lance table %s has no column '%s'. It has %s. Drop the column, or set the option mergeSchema to true to add it."
                .formatted(table, column.name(), names));
      }
    }
    requireSameVectors(stored);
    List<Field> added = NewColumns.forTable(layout, extra, caseSensitive);
    // One that cannot be null stays in, for the check of the rows to refuse.
    Stream<Field> kept =
        IntStream.range(0, stored.size())
            .filter(i -> present.get(i) || !stored.get(i).isNullable())
            .mapToObj(stored::get);
    return new Plan(
        new Intent.Append(true, Set.copyOf(Names.of(added))),
        writers(
            new Schema(Stream.concat(kept, added.stream()).toList()),
            layout.format(),
            settingsFor(layout)));
  }

  LanceWriterFactory newColumns(TableLayout layout) {
    Schema schema = new Schema(NewColumns.forTable(layout, List.of(given.fields()), caseSensitive));
    return writers(
        new FileSpec(table, schema, layout.format(), Integer.MAX_VALUE, NO_BYTE_LIMIT),
        settingsFor(layout));
  }

  private Plan newTable(Intent intent) {
    TableLayout.requireTableOrVacant(table);
    FormatVersion format = settings.formatOfNewTable();
    List<Field> fields = NewColumns.fields(List.of(given.fields()), format, caseSensitive);
    Map<String, String> metadata =
        TableMetadata.withProperties(Map.of(), request.properties().orElse(Map.of()));
    return new Plan(
        intent, writers(new Schema(FieldIds.number(fields, 0), metadata), format, settings));
  }

  private Plan truncate(TableLayout layout) {
    Schema schema =
        new Schema(
            FieldIds.number(layout.schema().getFields(), 0), layout.schema().getCustomMetadata());
    return new Plan(
        new Intent.Replace(true), writers(schema, layout.format(), settingsFor(layout)));
  }

  private WriteSettings settingsFor(TableLayout layout) {
    return settings.orElse(WriteSettings.parse(TableMetadata.properties(layout.schema())));
  }

  private void requireSameVectors(List<Field> stored) {
    settings
        .vectorSizes()
        .forEach(
            (name, size) ->
                NewColumns.requireSameVectors(table, stored, name, size, caseSensitive));
  }

  private LanceWriterFactory writers(Schema schema, FormatVersion format, WriteSettings sizes) {
    return writers(
        new FileSpec(table, schema, format, sizes.rowsPerFile(), sizes.bytesPerFile()), sizes);
  }

  private LanceWriterFactory writers(FileSpec files, WriteSettings sizes) {
    WriteRules rules = new WriteRules(caseSensitive, files.format().keepsNullStructs());
    new BatchBuilder(given, files.schema().getFields(), rules, ArrowMemory.root()).close();
    return new LanceWriterFactory(files, given, rules, sizes.batchRows().orElse(0));
  }
}
