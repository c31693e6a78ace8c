package io.tensorlane.cli;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Lays out a schema and some rows for a terminal. */
final class Preview {
  private static final int MAX_ELEMENTS = 3;
  private static final int MAX_BYTES = 6;
  private static final int MAX_CHARACTERS = 32;

  private Preview() {}

  static String schema(StructType schema) {
    return table(
        List.of("column", "type"),
        Arrays.stream(schema.fields())
            .map(field -> List.of(printable(field.name()), field.dataType().catalogString()))
            .toList());
  }

  static String rows(StructType schema, List<Row> rows) {
    return table(
        Arrays.stream(schema.fieldNames()).map(Preview::printable).toList(),
        rows.stream()
            .map(row -> IntStream.range(0, row.size()).mapToObj(i -> cell(row.get(i))).toList())
            .toList());
  }

  /** A value, with long lists, texts and byte strings cut short and their size given. */
  static String cell(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      String start = "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, MAX_BYTES));
      return bytes.length > MAX_BYTES ? start + "... (" + bytes.length + " bytes)" : start;
    } else if (value instanceof scala.collection.Seq<?> list) {
      StringJoiner elements = new StringJoiner(", ", "[", "]");
      for (int i = 0; i < Math.min(list.size(), MAX_ELEMENTS); i++) {
        elements.add(cell(list.apply(i)));
      }
      return (list.size() > MAX_ELEMENTS
              ? elements.add("... (" + list.size() + " values)")
              : elements)
          .toString();
    } else if (value instanceof String text && width(text) > MAX_CHARACTERS) {
      return printable(text.substring(0, text.offsetByCodePoints(0, MAX_CHARACTERS))) + "...";
    }
    return value == null ? "NULL" : printable(value.toString());
  }

  /** Data must not be able to move the cursor or send the terminal commands. */
  private static String printable(String text) {
    return text.codePoints()
        .mapToObj(c -> Character.isISOControl(c) ? "\\x%02x".formatted(c) : Character.toString(c))
        .collect(Collectors.joining());
  }

  private static String table(List<String> header, List<List<String>> body) {
    int[] widths = header.stream().mapToInt(Preview::width).toArray();
    body.forEach(cells -> Arrays.setAll(widths, i -> Math.max(widths[i], width(cells.get(i)))));
    List<String> rule = Arrays.stream(widths).mapToObj("-"::repeat).toList();
    return Stream.concat(Stream.of(header, rule), body.stream())
        .map(cells -> line(cells, widths))
        .collect(Collectors.joining());
  }

  private static String line(List<String> cells, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      line.append(cells.get(i)).append(" ".repeat(widths[i] - width(cells.get(i)) + 2));
    }
    return line.toString().stripTrailing() + System.lineSeparator();
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
