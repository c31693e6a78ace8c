package io.tensorlane.cli.convert;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A named share of the rows. */
public record Split(String name, double share) {
  /** All the rows, in the target itself. */
  public static final Split WHOLE = new Split("", 1);

  /** A name becomes a folder, which Spark must not take for hidden or for a partition. */
  private static final Pattern ENTRY =
      Pattern.compile("\\s*([\\p{L}\\p{N}][\\p{L}\\p{N}._-]*)\\s*=\\s*(\\d*\\.?\\d+)\\s*");

  private static final double TOLERANCE = 0.0011;

  /** One that the source has. */
  static Split named(@Nullable String name) {
    if (name == null || !ENTRY.matcher(name + "=1").matches() || !name.equals(name.strip())) {
      throw new UnfitDataException(
          "a row's split is %s, which cannot name a folder. Change it with --select, or add --no-splits."
              .formatted(name == null ? "null" : "'" + name + "'"));
    }
    return new Split(name, 1);
  }

  /** Parses {@code train=0.9,test=0.1}. */
  public static List<Split> parse(String text) {
    List<Split> splits = new ArrayList<>();
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String entry : text.split(",", -1)) {
      Matcher parts = ENTRY.matcher(entry);
      if (!parts.matches() || Double.parseDouble(parts.group(2)) == 0) {
        throw new UsageException(
            "--split cannot have '%s'. Give each part a name of letters and digits and a share above 0, as in train=0.9,test=0.1."
                .formatted(entry));
      } else if (!names.add(parts.group(1))) {
        throw new UsageException("--split names '%s' twice.".formatted(parts.group(1)));
      }
      splits.add(new Split(parts.group(1), Double.parseDouble(parts.group(2))));
    }
    double total = splits.stream().mapToDouble(Split::share).sum();
    if (Math.abs(total - 1) > TOLERANCE) {
      throw new UsageException(
          "The shares of --split add up to %s. They must add up to 1.".formatted((float) total));
    }
    return splits;
  }
}
