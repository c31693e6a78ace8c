package io.tensorlane.connector.lance.stream;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.snapshot.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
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
    List<String> streamed = Names.of(loaded.fields());
    boolean caseSensitive = spark.sessionState().conf().caseSensitiveAnalysis();
    // If a name has gone as well, the missing column may be that one, renamed.
    boolean onlyAdded =
        part.version().number() < loaded.version().number() && streamed.containsAll(names);
    StructType wanted = withMetadata(columns);
    StructType stored = new StructType();
    for (StructField column : wanted.fields()) {
      if (Names.indexOf(names, column.name(), caseSensitive) >= 0) {
        DeclaredSchema.check(new StructType().add(column), part, caseSensitive);
        stored = stored.add(column);
      } else if (RowMetadata.named(column.name()).isPresent()) {
        stored = stored.add(column);
      } else if (!onlyAdded || !column.nullable()) {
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
    if (stored.size() == wanted.size()) {
      return rows.open();
    }
    List<String> names = List.of(stored.fieldNames());
    UnsafeProjection withNulls =
        UnsafeProjection.create(
            ScalaCollections.toSeq(
                Stream.of(wanted.fields())
                    .<Expression>map(
                        column ->
                            names.contains(column.name())
                                ? new BoundReference(
                                    names.indexOf(column.name()), column.dataType(), true)
                                : new Literal(null, column.dataType()))
                    .toList()));
    PartitionReader<InternalRow> reader = rows.open();
    return new PartitionReader<>() {
      @Override
      public boolean next() throws IOException {
        return reader.next();
      }

      @Override
      public InternalRow get() {
        return withNulls.apply(reader.get());
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}
