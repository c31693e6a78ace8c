package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.StoredTypes;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.Append;
import io.tensorlane.lance.commit.Change;
import io.tensorlane.lance.commit.Create;
import io.tensorlane.lance.commit.Overwrite;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.write.Dictionaries;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.WrittenFragments;
import io.tensorlane.serializer.arrow.BatchBuilder;
import io.tensorlane.serializer.arrow.WriteRules;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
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

  record Plan(LanceWriterFactory writers, BiFunction<FileSpec, WrittenFragments, Change> change) {}

  private final WriteRequest request;
  private final TableHandle table;
  private final StructType given;
  private final Map<String, String> options;
  private final boolean mergeSchema;
  private final Optional<Boolean> overwriteSchema;
  private final boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();

  WritePlanner(WriteRequest request) {
    if (request.columns().isEmpty()) {
      throw new UsageException("A Lance table needs at least one column.");
    }
    this.request = request;
    this.table = request.table();
    table.location().requireWritable();
    this.options = request.options();
    LanceOptions.checkWriteValues(options);
    this.mergeSchema = LanceOptions.MERGE_SCHEMA.get(options);
    this.overwriteSchema = LanceOptions.OVERWRITE_SCHEMA.find(options);
    this.given =
        ColumnStorage.of(options)
            .applyTo(
                overwriteSchema.orElse(false)
                    ? StoredTypes.forget(request.columns())
                    : request.columns(),
                caseSensitive);
  }

  /** An append that fails on a column which the table lacks. */
  static Plan withoutNewColumns(WriteRequest request, TableLayout layout) {
    return new WritePlanner(request.withOptions(Map.of(LanceOptions.MERGE_SCHEMA.key(), "false")))
        .append(layout);
  }

  Plan plan() {
    boolean keepsColumns = request.mode() == WriteMode.REPLACE && !overwriteSchema.orElse(true);
    return switch (keepsColumns ? WriteMode.TRUNCATE : request.mode()) {
      case APPEND ->
          table
              .layout()
              .map(this::append)
              .orElseGet(
                  () ->
                      new Plan(
                          inVacantFolder(),
                          (files, written) ->
                              new Append(files, written, Set.of(), /* existed= */ false)));
      case TRUNCATE ->
          table.layout().map(this::truncate).orElseGet(() -> replace(inVacantFolder()));
      case REPLACE ->
          replace(table.find(Ref.LATEST).map(this::over).orElseGet(this::inVacantFolder));
      case CREATE, CREATE_IF_ABSENT ->
          new Plan(
              table.exists() ? newTable(fieldsOf(given)) : inVacantFolder(),
              (files, written) ->
                  new Create(files, written, request.mode() == WriteMode.CREATE_IF_ABSENT));
    };
  }

  /** A column that is not given is left out of the files, and Lance reads it as null. */
  Plan append(TableLayout layout) {
    List<Field> stored = layout.schema().getFields();
    Partitioning partitioning = requirePartitionsOf(layout);
    List<String> names = Names.of(stored);
    BitSet present = new BitSet();
    List<StructField> extra = new ArrayList<>();
    for (StructField column : given.fields()) {
      int index = Names.indexOf(names, column.name(), caseSensitive);
      if (index >= 0) {
        present.set(index);
      } else if (mergeSchema) {
        extra.add(column);
      } else {
        throw new UsageException(
            "The Lance table %s has no column '%s'. It has %s. Drop the column, or set the option mergeSchema to true to add it."
                .formatted(table, column.name(), names));
      }
    }
    ColumnStorage.of(options).requireSameAs(stored, table, caseSensitive);
    List<Field> added = NewColumns.forTable(layout, extra, caseSensitive);
    // One that cannot be null stays in, for the check of the rows to refuse, and so does a
    // partition column, for its mark.
    Stream<Field> kept =
        IntStream.range(0, stored.size())
            .filter(
                i ->
                    present.get(i) || !stored.get(i).isNullable() || partitioning.has(names.get(i)))
            .mapToObj(stored::get);
    return new Plan(
        writers(
            new Schema(Stream.concat(kept, added.stream()).toList()),
            layout.format(),
            TableProperties.of(layout.schema())),
        (files, written) ->
            new Append(files, written, Set.copyOf(Names.of(added)), /* existed= */ true));
  }

  LanceWriterFactory newColumns(TableLayout layout) {
    return inOneFile(layout, NewColumns.forTable(layout, List.of(given.fields()), caseSensitive));
  }

  /** The given ones have their stored names. */
  LanceWriterFactory columns(TableLayout layout) {
    List<String> names = List.of(given.fieldNames());
    names.stream()
        .filter(Partitioning.of(layout.fields())::has)
        .findAny()
        .ifPresent(
            column -> {
              throw new UsageException(
                  "Column '%s' partitions %s, so its rows must move when it changes. Use UPDATE."
                      .formatted(column, table));
            });
    return inOneFile(
        layout, layout.fields().stream().filter(field -> names.contains(field.getName())).toList());
  }

  /** A fragment takes one file for some of its columns, however large. */
  LanceWriterFactory inOneFile(TableLayout layout, List<Field> columns) {
    return writers(
        new FileSpec(
            table, new Schema(columns), layout.format(), Integer.MAX_VALUE, FileSpec.NO_BYTE_LIMIT),
        TableProperties.of(layout.schema()));
  }

  private LanceWriterFactory inVacantFolder() {
    table.requireVacant();
    return newTable(fieldsOf(given));
  }

  private Plan replace(LanceWriterFactory writers) {
    return new Plan(
        writers,
        (files, written) ->
            new Overwrite(files, written, /* keepsProperties= */ request.properties().isEmpty()));
  }

  private List<Field> fieldsOf(StructType columns) {
    return NewColumns.fields(
        List.of(columns.fields()), LanceOptions.FORMAT_VERSION.get(options), caseSensitive);
  }

  /** The columns that an overwrite brings keep their stored types, and mergeSchema the others. */
  private List<Field> fieldsOver(Schema old) {
    StructType stored = SparkSchemas.of(old.getFields());
    List<String> storedNames = List.of(stored.fieldNames());
    List<StructField> columns = new ArrayList<>();
    if (mergeSchema) {
      columns.addAll(List.of(stored.asNullable().fields()));
    }
    for (StructField column : withVectorProperties(old).fields()) {
      int index = mergeSchema ? Names.indexOf(storedNames, column.name(), caseSensitive) : -1;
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
    Map<String, String> sizes =
        request.properties().isPresent() ? new HashMap<>() : TableProperties.of(old);
    sizes.keySet().removeIf(key -> !key.endsWith(FieldKeys.VECTOR_SIZE));
    List<String> plainArrays =
        Stream.of(given.fields())
            .filter(
                column ->
                    column.dataType() instanceof ArrayType array
                        && array.elementType() instanceof NumericType)
            .filter(column -> ArrowSchemas.vectorSize(column, column.name()).isEmpty())
            .map(StructField::name)
            .toList();
    return ColumnStorage.of(sizes).only(plainArrays, caseSensitive).applyTo(given, caseSensitive);
  }

  private Partitioning requirePartitionsOf(TableLayout layout) {
    Partitioning partitioning = Partitioning.of(layout.fields());
    if (request
        .partitionBy()
        .filter(terms -> !partitioning.isGivenBy(terms, caseSensitive))
        .isPresent()) {
      throw new UsageException(
          "The Lance table %s %s, and this write cannot change that to %s. Leave out partitionBy, or overwrite the whole table."
              .formatted(
                  table,
                  partitioning.isEmpty()
                      ? "has no partitions"
                      : "is partitioned by " + partitioning,
                  request.partitionBy().get().stream().map(Partitioning.Term::column).toList()));
    }
    return partitioning;
  }

  /** Unless others are given, the table keeps the partitions whose columns it keeps. */
  private LanceWriterFactory over(Snapshot old) {
    List<Field> fields = overwriteSchema.isEmpty() ? fieldsOver(old.schema()) : fieldsOf(given);
    List<Partitioning.Term> kept =
        Partitioning.of(overwriteSchema.isEmpty() ? old.fields() : List.of()).terms().stream()
            .filter(
                term -> {
                  int index = Names.indexOf(Names.of(fields), term.column(), caseSensitive);
                  return index >= 0
                      && term.transform().suits(SparkSchemas.typeOf(fields.get(index)));
                })
            .toList();
    boolean stable = old.hasStableRowIds();
    if (wantsStableRowIds() && !stable) {
      throw new UsageException(
          "The Lance table %s has no stable row ids, and only a new table can get them."
              .formatted(table));
    }
    return newTable(fields, request.partitionBy().orElse(kept), stable);
  }

  private boolean wantsStableRowIds() {
    return LanceOptions.STABLE_ROW_IDS.get(options);
  }

  private LanceWriterFactory newTable(List<Field> fields) {
    return newTable(fields, request.partitionBy().orElse(List.of()), wantsStableRowIds());
  }

  private LanceWriterFactory newTable(
      List<Field> fields, List<Partitioning.Term> partitionBy, boolean stableRowIds) {
    if (!partitionBy.isEmpty()) {
      table.requireFolder("Partitions cannot be recorded for");
      if (stableRowIds) {
        throw new UsageException(
            "The Lance table %s cannot have both partitions and stable row ids.".formatted(table));
      }
    }
    Map<String, String> properties = new HashMap<>(request.properties().orElse(Map.of()));
    if (wantsStableRowIds()) {
      properties.put(TableProperties.STABLE_ROW_IDS, "true");
    }
    return writers(
        new Schema(
            FieldIds.number(Partitioning.apply(partitionBy, fields, caseSensitive), 0),
            TableProperties.withProperties(Map.of(), properties)),
        LanceOptions.FORMAT_VERSION.get(options),
        Map.of());
  }

  private Plan truncate(TableLayout layout) {
    requirePartitionsOf(layout);
    Schema schema =
        new Schema(FieldIds.number(layout.fields(), 0), layout.schema().getCustomMetadata());
    return new Plan(
        writers(schema, layout.format(), TableProperties.of(layout.schema())),
        (files, written) -> new Overwrite(files, written, /* keepsProperties= */ true));
  }

  /** The table's properties give the sizes that the options do not. */
  private LanceWriterFactory writers(
      Schema schema, FormatVersion format, Map<String, String> properties) {
    int rows =
        LanceOptions.MAX_ROWS_PER_FILE
            .find(options)
            .orElseGet(() -> LanceOptions.MAX_ROWS_PER_FILE.get(properties));
    long bytes =
        LanceOptions.MAX_BYTES_PER_FILE
            .find(options)
            .or(() -> LanceOptions.MAX_BYTES_PER_FILE.find(properties))
            .orElseGet(() -> FileSpec.defaultMaxBytes(schema));
    return writers(new FileSpec(table, schema, format, rows, bytes), properties);
  }

  private LanceWriterFactory writers(FileSpec files, Map<String, String> properties) {
    WriteRules rules = new WriteRules(caseSensitive, files.format().keepsNullStructs());
    Dictionaries.requireWritable(files.schema().getFields(), /* inList= */ false);
    new BatchBuilder(given, files.schema().getFields(), rules, ArrowMemory.root()).close();
    return new LanceWriterFactory(
        files,
        given,
        rules,
        LanceOptions.BATCH_SIZE
            .find(options)
            .or(() -> LanceOptions.BATCH_SIZE.find(properties))
            .orElse(0));
  }
}
