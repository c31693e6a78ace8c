package io.tensorlane.cli;

import io.tensorlane.cli.convert.Encoding;
import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to store a target. */
final class WriteFlags {
  private static final Pattern SUFFIX =
      Pattern.compile(
          "(?is).*\\.(?:(tfrecords?|jsonl?|ndjson|[ct]sv)(\\.gz)?|(lance|parquet|tfds))/*");
  private static final Pattern VECTOR = Pattern.compile("(?s)(.+):0*([1-9]\\d{0,7})");

  @Option(
      names = "--to",
      paramLabel = "FORMAT",
      description =
          "tfrecord, tfds, lance, parquet, json, csv or tsv. By default the target's suffix tells.")
  private FlagValues.@Nullable Format format;

  @Option(
      names = "--vector-column",
      paramLabel = "NAME:DIM",
      description = "Store an array column as Lance vectors of this length. May be repeated.")
  private List<String> vectorColumns = new ArrayList<>();

  @Option(
      names = "--compression",
      paramLabel = "CODEC",
      description = "For TFRecord, Parquet, JSON or CSV, such as gzip or zstd.")
  private @Nullable String compression;

  @Option(
      names = "--partition-by",
      paramLabel = "COLUMN",
      split = ",",
      description = "One folder, or Lance partition, for each value.")
  private List<String> partitionColumns = new ArrayList<>();

  @Option(
      names = "--write-option",
      paramLabel = "KEY=VALUE",
      description = "An option of the target's format. May be repeated.")
  private Map<String, String> options = new LinkedHashMap<>();

  Encoding encoding(String target) {
    Matcher suffix = SUFFIX.matcher(target);
    boolean known = suffix.matches();
    if (format == null && !known) {
      throw new UsageException(
          "The format of '%s' is not clear. End it in .tfrecord, .lance, .parquet, .jsonl or .csv, or add --to."
              .formatted(target));
    }
    FlagValues.Format chosen =
        format != null ? format : FlagValues.format(suffix.group(suffix.group(1) != null ? 1 : 3));
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(chosen.options());
    all.putAll(options);
    if (compression != null) {
      all.put("compression", compression);
    } else if (known
        && suffix.group(2) != null
        && chosen.equals(FlagValues.format(suffix.group(1)))
        && !all.containsKey("codec")) {
      all.putIfAbsent("compression", "gzip");
    }
    return new Encoding(
        chosen.format(), all, partitionColumns.stream().map(String::strip).toList(), vectorSizes());
  }

  private Map<String, Integer> vectorSizes() {
    Map<String, Integer> sizes = new LinkedHashMap<>();
    for (String list : vectorColumns) {
      for (String entry : list.split("(?<=:\\d{1,8}),\\s*", -1)) {
        Matcher parts = VECTOR.matcher(entry);
        if (!parts.matches()) {
          throw new UsageException(
              "--vector-column cannot be '%s'. Give a column and its length, as in embedding:128."
                  .formatted(entry));
        }
        sizes.put(parts.group(1), Integer.valueOf(parts.group(2)));
      }
    }
    return sizes;
  }
}
