package io.tensorlane.cli.source;

import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Refers to columns by names that stay text, whatever dots or backticks they hold. */
public final class Columns {
  private Columns() {}

  public static Column named(String name) {
    return functions.col(QuotingUtils.quoteIdentifier(name));
  }

  /** The exact spelling, or else the only one in another letter case. */
  public static Optional<StructField> find(StructType schema, String name) {
    Optional<StructField> exact =
        Stream.of(schema.fields()).filter(column -> column.name().equals(name)).findFirst();
    List<StructField> similar =
        Stream.of(schema.fields()).filter(column -> column.name().equalsIgnoreCase(name)).toList();
    return exact.isPresent() || similar.size() != 1 ? exact : Optional.of(similar.get(0));
  }

  public static StructField require(StructType schema, String name, String flag) {
    return find(schema, name)
        .orElseThrow(
            () ->
                new UsageException(
                    "%s names '%s', but the columns are %s."
                        .formatted(flag, name, List.of(schema.fieldNames()))));
  }

  /** The same values under the names and metadata of a schema of the same shape. */
  public static Dataset<Row> relabel(Dataset<Row> rows, StructType labels) {
    StructField[] before = rows.schema().fields();
    if (labels.equals(rows.schema())) {
      return rows;
    }
    Column[] columns = new Column[before.length];
    for (int i = 0; i < columns.length; i++) {
      StructField after = labels.fields()[i];
      Column values = named(before[i].name());
      columns[i] =
          (after.dataType().equals(before[i].dataType()) ? values : values.cast(after.dataType()))
              .as(after.name(), after.metadata());
    }
    return rows.select(columns);
  }

  /** Moves one to the end. */
  static Dataset<Row> last(Dataset<Row> rows, String name) {
    return rows.select(
        Stream.concat(
                Stream.of(rows.columns()).filter(other -> !other.equals(name)), Stream.of(name))
            .map(Columns::named)
            .toArray(Column[]::new));
  }
}
