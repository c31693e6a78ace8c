package io.tensorlane.benchmarks;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** A storage that writes each partition straight to a local path, with no committer. */
abstract class Baseline extends PlainSource implements Storage, Serializable {
  private static final long serialVersionUID = 1L;

  abstract void writePart(Iterator<InternalRow> rows, StructType schema, Path target)
      throws IOException;

  @Override
  public final void write(Dataset<Row> rows, Path folder) throws IOException {
    String target = Files.createDirectories(folder).toString();
    StructType schema = rows.schema();
    rows.queryExecution()
        .toRdd()
        .toJavaRDD()
        .foreachPartition(
            part ->
                writePart(part, schema, Path.of(target, "part-" + TaskContext.getPartitionId())));
  }

  @Override
  public final Dataset<Row> read(SparkSession spark, StructType schema, Path folder) {
    return spark.read().format(getClass().getName()).schema(schema).load(folder.toString());
  }
}
