package io.tensorlane.connector.lance.maintenance;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What an action has done or found. */
public record Report(StructType columns, List<Row> rows) {
  /** The rows of an action that reports one. */
  static List<Row> row(@Nullable Object... values) {
    return List.of(RowFactory.create(values));
  }

  public Dataset<Row> toDF(SparkSession spark) {
    return spark.createDataFrame(rows, columns);
  }
}
