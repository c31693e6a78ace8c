package io.tensorlane.cli.inspect;

import io.tensorlane.cli.terminal.Text;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/** How often a column is present, and how long its values are. */
public final class ColumnStatistics implements Serializable {
  private static final long serialVersionUID = 1L;

  long rows;
  long present;

  /** The elements of an array or a map, or the bytes of a string or binary value. */
  final Lengths lengths = new Lengths();

  /** Of the arrays inside an array. */
  final Lengths innerLengths = new Lengths();

  ColumnStatistics() {}

  /** Each column's type and statistics, as a table. */
  public static String describe(Dataset<Row> data) {
    StructField[] columns = data.schema().fields();
    List<ColumnStatistics> all = of(data);
    return Text.table(
            List.of("column", "type", "present", "min length", "max length"),
            IntStream.range(0, columns.length).mapToObj(i -> all.get(i).cells(columns[i])).toList())
        + Text.count(all.isEmpty() ? data.count() : all.get(0).rows, "row")
        + System.lineSeparator();
  }

  /**
   * One for each column, from one pass. An aggregate in SQL would take long to compile for
   * thousands.
   */
  static List<ColumnStatistics> of(Dataset<Row> data) {
    DataType[] types =
        Stream.of(data.schema().fields()).map(StructField::dataType).toArray(DataType[]::new);
    return List.of(
        data.queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(rows -> List.<ColumnStatistics[]>of(measure(rows, types)).iterator())
            .fold(measure(Collections.emptyIterator(), types), ColumnStatistics::merge));
  }

  /** Rounded so that only all is 100% and only none is 0%. */
  String presence() {
    double percent = 100.0 * (double) present / (double) Math.max(1, rows);
    if (present == 0 || present == rows) {
      return present == 0 ? "0%" : "100%";
    }
    return percent < 0.1 ? "<0.1%" : String.format(Locale.ROOT, "%.1f%%", Math.min(percent, 99.9));
  }

  private List<String> cells(StructField column) {
    return List.of(
        column.name(),
        column.dataType().catalogString(),
        presence(),
        lengths.isEmpty()
            ? "-"
            : lengths.least + (innerLengths.isEmpty() ? "" : " x " + innerLengths.least),
        lengths.isEmpty()
            ? "-"
            : lengths.greatest + (innerLengths.isEmpty() ? "" : " x " + innerLengths.greatest));
  }

  private static ColumnStatistics[] measure(Iterator<InternalRow> rows, DataType[] types) {
    ColumnStatistics[] all =
        Stream.generate(ColumnStatistics::new).limit(types.length).toArray(ColumnStatistics[]::new);
    rows.forEachRemaining(
        row -> {
          for (int i = 0; i < types.length; i++) {
            all[i].add(row, i, types[i]);
          }
        });
    return all;
  }

  private static ColumnStatistics[] merge(ColumnStatistics[] all, ColumnStatistics[] more) {
    for (int i = 0; i < all.length; i++) {
      all[i].rows += more[i].rows;
      all[i].present += more[i].present;
      all[i].lengths.addAll(more[i].lengths);
      all[i].innerLengths.addAll(more[i].innerLengths);
    }
    return all;
  }

  private void add(InternalRow row, int column, DataType type) {
    rows++;
    if (row.isNullAt(column)) {
      return;
    }
    present++;
    if (type instanceof ArrayType array) {
      ArrayData elements = row.getArray(column);
      lengths.add(elements.numElements());
      for (int i = 0; array.elementType() instanceof ArrayType && i < elements.numElements(); i++) {
        innerLengths.add(elements.isNullAt(i) ? 0 : elements.getArray(i).numElements());
      }
    } else if (type instanceof MapType) {
      lengths.add(row.getMap(column).numElements());
    } else if (type instanceof StringType) {
      lengths.add(row.getUTF8String(column).numBytes());
    } else if (type instanceof BinaryType) {
      lengths.add(row.getBinary(column).length);
    }
  }
}
