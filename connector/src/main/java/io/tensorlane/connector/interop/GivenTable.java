package io.tensorlane.connector.interop;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Makes a DataFrame of a table object. Spark's own ways to do that differ between its lines. */
public final class GivenTable implements TableProvider {
  private static final ThreadLocal<Table> GIVEN = new ThreadLocal<>();

  public GivenTable() {}

  public static Dataset<Row> read(SparkSession spark, Table table) {
    GIVEN.set(table);
    try {
      Dataset<Row> rows = spark.read().format(GivenTable.class.getName()).load();
      rows.queryExecution().assertAnalyzed();
      return rows;
    } finally {
      GIVEN.remove();
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Every line has it.
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return GIVEN.get().schema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return GIVEN.get();
  }
}
