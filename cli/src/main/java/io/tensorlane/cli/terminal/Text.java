package io.tensorlane.cli.terminal;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays out text for a terminal. */
public final class Text {
  private Text() {}

  /** Data must not be able to move the cursor or send the terminal commands. */
  public static String printable(String text) {
    return text.codePoints()
        .mapToObj(c -> Character.isISOControl(c) ? "\\x%02x".formatted(c) : Character.toString(c))
        .collect(Collectors.joining());
  }

  public static String table(List<String> header, List<List<String>> body) {
    List<List<String>> rows =
        Stream.concat(Stream.of(header), body.stream())
            .map(cells -> cells.stream().map(Text::printable).toList())
            .toList();
    int[] widths = new int[header.size()];
    rows.forEach(cells -> Arrays.setAll(widths, i -> Math.max(widths[i], width(cells.get(i)))));
    List<String> rule = Arrays.stream(widths).mapToObj("-"::repeat).toList();
    return Stream.concat(Stream.of(rows.get(0), rule), rows.stream().skip(1))
        .map(cells -> line(cells, widths))
        .collect(Collectors.joining());
  }

  public static int width(String text) {
    return text.codePointCount(0, text.length());
  }

  /** Such as "1 file" or "2,000 files". */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  private static String line(List<String> cells, int[] widths) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      line.append(cells.get(i)).append(" ".repeat(widths[i] - width(cells.get(i)) + 2));
    }
    return line.toString().stripTrailing() + System.lineSeparator();
  }
}
