package io.tensorlane.benchmarks;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;

/** The count, and a sum of hashes of rows in Spark's binary form, which ignores their order. */
record RowDigest(long count, long hashes) implements Serializable {
  static RowDigest of(Dataset<Row> data) {
    StructType schema = data.schema();
    return data.queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(rows -> List.of(of(rows, schema)).iterator())
        .fold(
            new RowDigest(0, 0),
            (one, other) -> new RowDigest(one.count + other.count, one.hashes + other.hashes));
  }

  private static RowDigest of(Iterator<InternalRow> rows, StructType schema) {
    UnsafeProjection binary = UnsafeProjection.create(schema);
    long count = 0;
    long hashes = 0;
    for (; rows.hasNext(); count++) {
      hashes += binary.apply(rows.next()).hashCode();
    }
    return new RowDigest(count, hashes);
  }
}
