package io.tensorlane.cli.convert;

import java.util.List;
import java.util.Locale;

/** The size of some output. */
public record Written(long rows, long bytes) {
  public static final Written NOTHING = new Written(0, 0);

  public Written plus(Written other) {
    return new Written(rows + other.rows, bytes + other.bytes);
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%,d rows, %s", rows, size((double) bytes));
  }

  public String speed(double seconds) {
    return String.format(
        Locale.ROOT, "%,.0f rows/s, %s/s", (double) rows / seconds, size((double) bytes / seconds));
  }

  private static String size(double bytes) {
    List<String> units = List.of("kB", "MB", "GB", "TB");
    int unit = Math.min(units.size(), (int) Math.log10(Math.max(1, bytes)) / 3);
    return unit == 0
        ? String.format(Locale.ROOT, "%.0f bytes", bytes)
        : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1000, unit), units.get(unit - 1));
  }
}
