package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.ArrowMemory;
import io.tensorlane.connector.lance.sdk.FieldIds;
import io.tensorlane.connector.lance.sdk.FileSpec;
import io.tensorlane.connector.lance.sdk.FormatVersion;
import io.tensorlane.connector.lance.sdk.Intent;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.TableMetadata;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.StoredTypes;
import io.tensorlane.serializer.arrow.BatchBuilder;
import io.tensorlane.serializer.arrow.WriteRules;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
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
        NewColumns.withVectorSizes(
            settings.overwriteSchema().orElse(false)
                ? StoredTypes.forget(request.columns())
                : request.columns(),
            settings.vectorSizes(),
            caseSensitive);
  }

  Plan plan() {
    Intent replace = new Intent.Replace(request.properties().isEmpty());
    boolean keepsColumns =
        request.mode() == WriteMode.REPLACE && !settings.overwriteSchema().orElse(true);
    return switch (keepsColumns ? WriteMode.TRUNCATE : request.mode()) {
      case APPEND ->
          TableLayout.find(table)
              .map(this::append)
              .orElseGet(() -> newTable(new Intent.Append(false, Set.of())));
      case TRUNCATE ->
          TableLayout.find(table).map(this::truncate).orElseGet(() -> newTable(replace));
      case REPLACE ->
          Snapshot.find(table, new VersionChoice.Latest())
              .filter(old -> settings.overwriteSchema().isEmpty())
              .map(old -> newTable(replace, fieldsOver(old.schema())))
              .orElseGet(() -> newTable(replace));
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
    return newTable(intent, fieldsOf(given));
  }

  private List<Field> fieldsOf(StructType columns) {
    return NewColumns.fields(List.of(columns.fields()), settings.formatOfNewTable(), caseSensitive);
  }

  /** The columns that an overwrite brings keep their stored types, and mergeSchema the others. */
  private List<Field> fieldsOver(Schema old) {
    StructType stored = SparkSchemas.of(old.getFields());
    List<String> storedNames = List.of(stored.fieldNames());
    List<StructField> columns = new ArrayList<>();
    if (settings.mergeSchema()) {
      columns.addAll(List.of(stored.asNullable().fields()));
    }
    for (StructField column : withVectorProperties(old).fields()) {
      int index =
          settings.mergeSchema() ? Names.indexOf(storedNames, column.name(), caseSensitive) : -1;
      if (index < 0) {
        columns.add(column);
      } else {
        columns.set(index, column);
      }
    }
    return fieldsOf(DataTypes.createStructType(columns)).stream()
        .map(
            field -> {
              int index = Names.indexOf(storedNames, field.getName(), caseSensitive);
              return index < 0 ? field : StoredTypes.keep(field, old.getFields().get(index));
            })
        .toList();
  }

  /** With the vector sizes that the table's properties give to arrays which have none. */
  private StructType withVectorProperties(Schema old) {
    Map<String, Integer> sizes =
        new HashMap<>(
            request.properties().isPresent()
                ? Map.of()
                : WriteSettings.parse(TableMetadata.properties(old)).vectorSizes());
    List<String> plainArrays =
        Stream.of(given.fields())
            .filter(
                column ->
                    column.dataType() instanceof ArrayType array
                        && array.elementType() instanceof NumericType)
            .filter(column -> ArrowSchemas.vectorSize(column, column.name()).isEmpty())
            .map(StructField::name)
            .toList();
    sizes.keySet().removeIf(name -> Names.indexOf(plainArrays, name, caseSensitive) < 0);
    return NewColumns.withVectorSizes(given, sizes, caseSensitive);
  }

  private Plan newTable(Intent intent, List<Field> fields) {
    FormatVersion format = settings.formatOfNewTable();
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
