package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.lance.sdk.ScanRequest;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;

/** Finds the columns that a user names. */
final class StoredColumns {
  private StoredColumns() {}

  static Field find(SparkSession spark, Snapshot table, String name) {
    List<Field> fields = table.schema().getFields();
    return fields.get(
        Names.require(
            fields,
            name,
            spark.sessionState().conf().caseSensitiveAnalysis(),
            table.version().toString()));
  }

  /** One that is to be searched or indexed. */
  static Field findKey(SparkSession spark, Snapshot table, String name) {
    Field field = find(spark, table, name);
    if (!ScanRequest.canName(field.getName())) {
      throw new UsageException(
          "Lance cannot search or index the column '%s', since it cannot spell that name. Rename it."
              .formatted(name));
    }
    return field;
  }

  static Column column(String name) {
    return functions.col(QuotingUtils.quoteIdentifier(name));
  }
}
