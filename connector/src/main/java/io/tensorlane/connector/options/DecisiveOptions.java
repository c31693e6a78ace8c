package io.tensorlane.connector.options;

import io.tensorlane.format.UsageException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The options, ours or those of Delta, Iceberg and lance-spark, that decide which rows a statement
 * reads or replaces. Spark ignores an option that a source does not know, so each of these is
 * either honoured or refused, and so is a misspelling of one.
 */
public final class DecisiveOptions {
  /** With the neutral value, which may be empty, the option asks for nothing. */
  private record Decisive(String key, String neutral, String remedy) {}

  private static final List<Decisive> BOTH_SIDES =
      List.of(
          new Decisive("branch", "main", "Name a Lance table's branch as TABLE.branch_NAME."),
          new Decisive("spark.wap.branch", "main", "A Lance table takes the option branch."));

  private static final List<Decisive> READ =
      Stream.of(
              BOTH_SIDES,
              all(
                  "",
                  "A batch read of a Lance table takes versionAsOf, timestampAsOf or tag.",
                  "version versionAsOf timestampAsOf tag snapshot-id as-of-timestamp"),
              all(
                  "",
                  "For the rows that were appended to a Lance table, use startingVersion and endingVersion.",
                  "startingVersion endingVersion startingTimestamp endingTimestamp"
                      + " start-snapshot-id end-snapshot-id start-timestamp end-timestamp"
                      + " stream-from-timestamp"),
              all("false", "There is no change feed.", "readChangeFeed readChangeData"),
              all("", "Filter the rows with where().", "excludeRegex"),
              all("", "Use the function vector_search.", "nearest"))
          .flatMap(List::stream)
          .toList();

  private static final List<Decisive> WRITE =
      Stream.of(
              BOTH_SIDES,
              all(
                  "",
                  "To replace some rows, overwrite a Lance table with replaceWhere, or partitions with partitionOverwriteMode=dynamic.",
                  "replaceWhere replaceUsing replaceOn"),
              all(
                  "static",
                  "An overwrite takes partitionOverwriteMode.",
                  "partitionOverwriteMode overwrite-mode"),
              all(
                  "",
                  "Only a batch write to a Lance table can be made to land once.",
                  "txnAppId txnVersion"),
              all("true", "To compact a Lance table, use optimize.", "dataChange"),
              all(
                  "",
                  "A write goes to the latest version. Restore or tag one in a step of its own.",
                  "version versionAsOf timestampAsOf tag snapshot-id"),
              all(
                  "",
                  "To fail if another job has changed a Lance table, use MERGE or replaceWhere.",
                  "isolation-level validate-from-snapshot-id"),
              all("", "Use the writer's mode().", "write_mode"),
              all("true", "An overwrite replaces the columns too.", "overwriteSchema"),
              all("false", "It is for a new Lance table.", "enable_stable_row_ids"))
          .flatMap(List::stream)
          .toList();

  private DecisiveOptions() {}

  /** The reader is named as in "A Lance stream". It honours the known keys. */
  public static void checkRead(String reader, Map<String, String> given, Collection<String> known) {
    check(READ, reader, given, known);
  }

  /** The writer is named as in "A TFRecord write". It honours the known keys. */
  public static void checkWrite(
      String writer, Map<String, String> given, Collection<String> known) {
    check(WRITE, writer, given, known);
  }

  private static void check(
      List<Decisive> decisive, String user, Map<String, String> given, Collection<String> known) {
    for (String key : given.keySet()) {
      String value = Objects.requireNonNullElse(given.get(key), "").strip();
      if (value.isEmpty() || known.stream().anyMatch(key::equalsIgnoreCase)) {
        continue;
      }
      // The very name comes before those that are only close to it.
      List<Decisive> meant =
          Stream.concat(
                  decisive.stream().filter(option -> bare(key).equals(bare(option.key))),
                  decisive.stream()
                      .filter(option -> OptionSet.isClose(bare(key), bare(option.key))))
              .toList();
      if (meant.isEmpty()
          || (!known.contains(meant.get(0).key) && value.equalsIgnoreCase(meant.get(0).neutral))) {
        continue;
      }
      Decisive option = meant.get(0);
      throw new UsageException(
          known.contains(option.key)
              ? "%s has no option '%s'. Did you mean '%s'?".formatted(user, key, option.key)
              : "%s does not support the option '%s', and ignoring it would change the result. %s"
                  .formatted(user, key, option.remedy));
    }
  }

  private static String bare(String key) {
    return key.toLowerCase(Locale.ROOT).replaceAll("[-_. ]", "");
  }

  private static List<Decisive> all(String neutral, String remedy, String keys) {
    return Stream.of(keys.split(" ")).map(key -> new Decisive(key, neutral, remedy)).toList();
  }
}
