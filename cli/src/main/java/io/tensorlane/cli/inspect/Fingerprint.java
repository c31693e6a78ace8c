package io.tensorlane.cli.inspect;

import io.tensorlane.cli.source.SafeNames;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.StructField;

/**
 * Sums of hashes over a dataset's rows and over each column, which no order of the rows changes.
 */
final class Fingerprint implements Serializable {
  private static final long serialVersionUID = 1L;

  long rows;
  long rowSum;
  final long[] columnSums;

  private Fingerprint(int columns) {
    columnSums = new long[columns];
  }

  static Fingerprint of(Dataset<Row> data, ValueHash hash) {
    StructField[] columns = SafeNames.original(data.schema()).fields();
    return data.queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(rows -> List.of(of(rows, columns, hash)).iterator())
        .fold(new Fingerprint(columns.length), Fingerprint::add);
  }

  private static Fingerprint of(Iterator<InternalRow> rows, StructField[] columns, ValueHash hash) {
    Fingerprint sums = new Fingerprint(columns.length);
    rows.forEachRemaining(
        row -> {
          long whole = 0;
          for (int i = 0; i < columns.length; i++) {
            long share = hash.ofField(row, i, columns[i]);
            sums.columnSums[i] += share;
            whole += share;
          }
          sums.rows++;
          // Hashed again, or values could change rows unnoticed.
          sums.rowSum += XXH64.hashLong(whole, 0);
        });
    return sums;
  }

  private Fingerprint add(Fingerprint other) {
    rows += other.rows;
    rowSum += other.rowSum;
    Arrays.setAll(columnSums, i -> columnSums[i] + other.columnSums[i]);
    return this;
  }
}
