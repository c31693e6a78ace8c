package io.tensorlane.connector.lance.stream;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.write.SchemaMerge;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.snapshot.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Reads rows of one version in a stream's columns, some of which that version may not have yet. */
record StreamTask(ReadTask rows, StructType stored, StructType wanted) implements InputPartition {
  static List<StreamTask> plan(
      SparkSession spark,
      Snapshot part,
      Snapshot loaded,
      StructType columns,
      Map<String, String> options) {
    List<String> names = Names.of(part.fields());
    boolean caseSensitive = spark.sessionState().conf().caseSensitiveAnalysis();
    boolean isOlder = part.version().number() < loaded.version().number();
    // If a name has gone as well, the missing column or field may be that one, renamed.
    boolean onlyAdded = isOlder && SchemaMerge.changes(loaded.columns(), part.columns()).isEmpty();
    Set<String> replaced =
        isOlder ? ColumnLineage.replaced(part.version(), loaded.version()) : Set.of();
    StructType wanted = withMetadata(columns);
    StructType stored = new StructType();
    for (StructField column : wanted.fields()) {
      int index = Names.indexOf(names, column.name(), caseSensitive);
      if (index >= 0 && !replaced.contains(names.get(index))) {
        StructField read =
            onlyAdded
                ? new StructField(
                    column.name(),
                    AddedFields.without(
                        column.dataType(), SparkSchemas.typeOf(part.fields().get(index))),
                    true,
                    column.metadata())
                : column;
        DeclaredSchema.check(new StructType().add(read), part, caseSensitive);
        stored = stored.add(read);
      } else if (RowMetadata.named(column.name()).isPresent()) {
        stored = stored.add(column);
      } else if (!onlyAdded
          || !column.nullable()
          || (!replaced.isEmpty()
              && (index < 0
                  || ColumnLineage.idsOf(part.version())
                      .containsValue(
                          ColumnLineage.idsOf(loaded.version()).get(names.get(index)))))) {
        throw new UsageException(
            "The read needs the column '%s', which %s does not have: columns were renamed or dropped. Load it again, if need be with .schema(...) for the columns that all its versions have."
                .formatted(column.name(), part.version()));
      }
    }
    StructType present = stored.asNullable();
    return ReadTask.of(spark, part, present, options).stream()
        .map(task -> new StreamTask(task, present, wanted))
        .toList();
  }

  /**
   * Spark 4.0 does not tell a stream that its query selects metadata columns, and then expects all
   * of them after the others. Otherwise it ignores what follows those.
   */
  private static StructType withMetadata(StructType columns) {
    StructType all = columns;
    for (RowMetadata metadata : RowMetadata.values()) {
      all =
          columns.getFieldIndex(metadata.name()).isDefined()
              ? all
              : all.add(metadata.name(), metadata.dataType());
    }
    return all;
  }

  PartitionReader<InternalRow> open() {
    if (DataType.equalsIgnoreNullability(stored, wanted)) {
      return rows.open();
    }
    PartitionReader<InternalRow> reader = rows.open();
    return new PartitionReader<>() {
      @Override
      public boolean next() throws IOException {
        return reader.next();
      }

      @Override
      public InternalRow get() {
        return (InternalRow) requireNonNull(AddedFields.fill(reader.get(), stored, wanted));
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}
