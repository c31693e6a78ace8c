package io.tensorlane.connector.lance.upkeep;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** What an action has done or found. */
public record Report(StructType columns, List<Row> rows) {
  static Report of(String ddl, Object... values) {
    return new Report(StructType.fromDDL(ddl), List.of(RowFactory.create(values)));
  }
}
