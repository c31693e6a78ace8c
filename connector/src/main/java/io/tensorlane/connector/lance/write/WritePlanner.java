package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.ArrowMemory;
import io.tensorlane.connector.lance.sdk.Commit;
import io.tensorlane.connector.lance.sdk.FieldIds;
import io.tensorlane.connector.lance.sdk.FileSpec;
import io.tensorlane.connector.lance.sdk.FormatVersion;
import io.tensorlane.connector.lance.sdk.Intent;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.serializer.arrow.BatchBuilder;
import io.tensorlane.serializer.arrow.WriteRules;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Works out on the driver what the files hold, so that rows which cannot fit fail before any task.
 */
final class WritePlanner {
  private final TableLocation table;
  private final StructType given;
  private final WriteSettings settings;
  private final boolean caseSensitive;

  WritePlanner(
      TableLocation table, StructType given, WriteSettings settings, boolean caseSensitive) {
    if (given.isEmpty()) {
      throw new UsageException("A Lance table needs at least one column.");
    }
    this.table = table;
    this.given = NewColumns.withVectorSizes(given, settings.vectorSizes(), caseSensitive);
    this.settings = settings;
    this.caseSensitive = caseSensitive;
  }

  LanceWrite plan(WriteMode mode) {
    return switch (mode) {
      case APPEND ->
          TableLayout.find(table)
              .map(this::append)
              .orElseGet(() -> newTable(mode, new Intent.Append(false, Set.of())));
      case TRUNCATE ->
          TableLayout.find(table)
              .map(this::truncate)
              .orElseGet(() -> newTable(mode, new Intent.Replace()));
      case REPLACE -> newTable(mode, new Intent.Replace());
      case CREATE, CREATE_IF_ABSENT -> newTable(mode, new Intent.Create());
    };
  }

  private LanceWrite newTable(WriteMode mode, Intent intent) {
    TableLayout.requireTableOrVacant(table);
    FormatVersion format = settings.formatOfNewTable();
    List<Field> fields = NewColumns.fields(List.of(given.fields()), format, caseSensitive);
    return write(mode, intent, new Schema(FieldIds.number(fields, 0)), format);
  }

  private LanceWrite truncate(TableLayout layout) {
    Schema schema =
        new Schema(
            FieldIds.number(layout.schema().getFields(), 0), layout.schema().getCustomMetadata());
    return write(WriteMode.TRUNCATE, new Intent.Replace(), schema, layout.format());
  }

  /** A column that is not given is left out of the files, and Lance reads it as null. */
  private LanceWrite append(TableLayout layout) {
    List<Field> stored = layout.schema().getFields();
    List<String> names = Names.of(stored);
    BitSet present = new BitSet();
    List<StructField> extra = new ArrayList<>();
    for (StructField column : given.fields()) {
      int index = Names.indexOf(names, column.name(), caseSensitive);
      if (index >= 0) {
        present.set(index);
      } else if (settings.mergeSchema()) {
        extra.add(new StructField(column.name(), column.dataType(), true, column.metadata()));
      } else {
        throw new UsageException(
            "The Lance table %s has no column '%s'. It has %s. Drop the column, or set the option mergeSchema to true to add it."
                .formatted(table, column.name(), names));
      }
    }
    requireSameVectors(stored);
    List<Field> added =
        FieldIds.number(
            NewColumns.fields(extra, layout.format(), caseSensitive), layout.nextFieldId());
    // One that cannot be null stays in, for the check of the rows to refuse.
    Stream<Field> kept =
        IntStream.range(0, stored.size())
            .filter(i -> present.get(i) || !stored.get(i).isNullable())
            .mapToObj(stored::get);
    return write(
        WriteMode.APPEND,
        new Intent.Append(true, Set.copyOf(Names.of(added))),
        new Schema(Stream.concat(kept, added.stream()).toList()),
        layout.format());
  }

  private void requireSameVectors(List<Field> stored) {
    settings
        .vectorSizes()
        .forEach(
            (name, size) -> {
              int index = Names.indexOf(Names.of(stored), name, caseSensitive);
              if (index >= 0
                  && !SparkSchemas.vectorSize(stored.get(index)).equals(OptionalInt.of(size))) {
                throw new UsageException(
                    "Column '%s' of %s does not hold vectors of length %d, and an append cannot change that. Overwrite the table instead."
                        .formatted(name, table, size));
              }
            });
  }

  private LanceWrite write(WriteMode mode, Intent intent, Schema schema, FormatVersion format) {
    WriteRules rules = new WriteRules(caseSensitive, format.keepsNullStructs());
    new BatchBuilder(given, schema.getFields(), rules, ArrowMemory.root()).close();
    FileSpec files =
        new FileSpec(table, schema, format, settings.maxRowsPerFile(), settings.maxBytesPerFile());
    return new LanceWrite(
        mode,
        new Commit(files, intent),
        new LanceWriterFactory(files, given, rules, settings.batchRows().orElse(0)));
  }
}
