package io.tensorlane.cli.inspect;

import io.tensorlane.cli.terminal.Text;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Lays out a schema and some rows for a terminal. */
public final class Preview {
  private static final int MAX_ELEMENTS = 3;
  private static final int MAX_BYTES = 6;
  private static final int MAX_CHARACTERS = 32;

  private Preview() {}

  public static String schema(StructType schema) {
    return Text.table(
        List.of("column", "type"),
        Arrays.stream(schema.fields())
            .map(field -> List.of(field.name(), field.dataType().catalogString()))
            .toList());
  }

  public static String rows(StructType schema, List<Row> rows) {
    return Text.table(
        List.of(schema.fieldNames()),
        rows.stream()
            .map(row -> IntStream.range(0, row.size()).mapToObj(i -> cell(row.get(i))).toList())
            .toList());
  }

  /** A value, with long lists, texts and byte strings cut short and their size given. */
  static String cell(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      String start = "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, MAX_BYTES));
      return bytes.length > MAX_BYTES ? start + "... (" + bytes.length + " bytes)" : start;
    } else if (value instanceof scala.collection.Iterable<?> values) {
      StringJoiner elements = new StringJoiner(", ", "[", "]");
      scala.collection.Iterator<?> each = values.iterator();
      for (int i = 0; i < MAX_ELEMENTS && each.hasNext(); i++) {
        elements.add(cell(each.next()));
      }
      return (each.hasNext() ? elements.add("... (" + values.size() + " values)") : elements)
          .toString();
    } else if (value instanceof scala.Tuple2<?, ?> entry) {
      return cell(entry._1()) + " -> " + cell(entry._2());
    } else if (value instanceof Row struct) {
      return IntStream.range(0, struct.size())
          .mapToObj(i -> cell(struct.get(i)))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    String text = value == null ? "NULL" : value.toString();
    boolean cut = Text.width(text) > MAX_CHARACTERS && !(value instanceof Number);
    return Text.printable(
        cut ? text.substring(0, text.offsetByCodePoints(0, MAX_CHARACTERS)) + "..." : text);
  }
}
