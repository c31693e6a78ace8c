package io.tensorlane.cli.convert;

import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.Formulas;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.UserDefinedType;

/** How values are spelled in CSV and JSON, where Spark's defaults would change or refuse some. */
final class TextColumns {
  static final String ESCAPE_FORMULAS = "escapeFormulas";

  /** Spark would write milliseconds, and leave out a key that is null in every row. */
  static final Map<String, String> JSON =
      Map.of(
          "timestampFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat",
          "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
          "ignoreNullFields",
          "false");

  /** Spark would trim each value, and escape a quote as no spreadsheet does. */
  static final Map<String, String> CSV =
      Map.of(
          "header",
          "true",
          "escape",
          "\"",
          "ignoreLeadingWhiteSpace",
          "false",
          "ignoreTrailingWhiteSpace",
          "false");

  private TextColumns() {}

  /** Partition columns become folders, and stay as they are. */
  static Dataset<Row> forCsv(Dataset<Row> rows, List<String> partitionColumns, boolean escapes) {
    boolean alone = rows.schema().size() - partitionColumns.size() == 1;
    return rows.select(
        Stream.of(rows.schema().fields())
            .map(
                column ->
                    partitionColumns.contains(column.name())
                        ? Columns.named(column.name())
                        : line(
                                cell(Columns.named(column.name()), column.dataType(), escapes),
                                column.dataType(),
                                alone)
                            .as(escapes ? Formulas.escaped(column.name()) : column.name()))
            .toArray(Column[]::new));
  }

  /** Spark writes no line for a row whose one value is null. */
  private static Column line(Column cell, DataType type, boolean alone) {
    Column text =
        type instanceof TimestampType
            ? functions.date_format(cell, JSON.get("timestampFormat"))
            : cell.cast(DataTypes.StringType);
    return alone ? functions.coalesce(text, functions.lit("")) : cell;
  }

  private static Column cell(Column value, DataType type, boolean escapes) {
    if (type instanceof ArrayType || type instanceof MapType || type instanceof StructType) {
      return functions.to_json(value, JSON);
    } else if (type instanceof BinaryType) {
      // Spark may break the lines.
      return cell(
          functions.translate(functions.base64(value), "\r\n", ""), DataTypes.StringType, escapes);
    } else if (type instanceof NullType || type instanceof UserDefinedType<?>) {
      return value.cast(DataTypes.StringType);
    }
    return type instanceof StringType && escapes ? Formulas.escaped(value) : value;
  }
}
