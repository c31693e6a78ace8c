package io.tensorlane.lance.snapshot;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FileMessages;
import io.tensorlane.lance.datafile.FileMessages.Transaction;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.datafile.ManifestFile;
import io.tensorlane.lance.storage.TableFolder;
import io.tensorlane.lance.workaround.TransactionReads;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Lists a table's latest versions. It reads the manifests of those alone, and opens none in the
 * SDK.
 */
public record VersionLog(TableHandle table) {
  /** Before a metric's name, among a transaction's properties. Stored tables hold it. */
  public static final String METRIC = "tensorlane.metric.";

  /** By the numbers of their fields in a transaction, from 100. */
  private static final List<String> OPERATIONS =
      List.of(
          "Append Delete Overwrite CreateIndex Rewrite Merge Restore ReserveFragments Update Project UpdateConfig DataReplacement UpdateMemWalState Clone UpdateBases"
              .split(" "));

  private static final int FIRST_OPERATION = 100;

  /** The oldest writers counted no rows. */
  public record Entry(
      long version,
      Instant committedAt,
      OperationKind operation,
      Optional<Long> rows,
      long fragments,
      Map<String, String> metrics) {}

  /** At most so many, the newest first. */
  public List<Entry> newest(int limit) {
    try (OpenVersion latest = table.openLatest()) {
      if (table.folder().isEmpty()) {
        return fromSdk(latest, limit);
      }
      NavigableMap<Long, String> paths =
          ManifestFile.list(table).subMap(1L, true, latest.number(), true);
      Deque<Entry> entries = new ArrayDeque<>();
      for (long number : oldestFirst(paths.keySet(), limit)) {
        Optional<Entry> before =
            Optional.ofNullable(entries.peek()).filter(entry -> entry.version == number - 1);
        ManifestFile.at(
                table, requireNonNull(paths.get(number)), manifest -> read(manifest, before))
            .ifPresent(entries::push);
      }
      return entries.stream().limit(limit).toList();
    }
  }

  /** With one more, for the operation of the oldest. */
  private static List<Long> oldestFirst(Set<Long> ascending, int limit) {
    return ascending.stream().skip(Math.max(0, ascending.size() - 1L - limit)).toList();
  }

  private Entry read(ManifestFile manifest, Optional<Entry> before) throws IOException {
    ManifestFile.Outline outline = manifest.outline();
    Transaction transaction = transactionOf(manifest, outline.rest());
    Map<String, String> metrics = metricsAmong(transaction.getPropertiesMap());
    String operation =
        IntStream.range(0, OPERATIONS.size())
            .filter(i -> transaction.getUnknownFields().hasField(FIRST_OPERATION + i))
            .mapToObj(OPERATIONS::get)
            .findAny()
            .orElse("");
    long number = outline.rest().getVersion();
    boolean grew =
        before.map(entry -> entry.fragments < outline.fragments()).orElse(!metrics.isEmpty());
    return new Entry(
        number,
        outline.committedAt(),
        number == 1 ? OperationKind.CREATE : OperationKind.of(operation, grew),
        outline.rows(),
        outline.fragments(),
        metrics);
  }

  private Transaction transactionOf(ManifestFile manifest, FileMessages.Manifest outline)
      throws IOException {
    if (outline.hasTransactionSection()) {
      return Transaction.parseFrom(manifest.section(outline.getTransactionSection()));
    }
    String path = "_transactions/" + outline.getTransactionFile();
    return outline.getTransactionFile().matches("[\\w-]+\\.txn")
            && table.has(path, TableFolder.Kind.FILE)
        ? FragmentFiles.read(
            table, path, file -> Transaction.parseFrom(file.from(0).readAllBytes()))
        : Transaction.getDefaultInstance();
  }

  /** On a store that only Lance reaches. */
  private static List<Entry> fromSdk(OpenVersion latest, int limit) {
    History history = new History(latest);
    Deque<Entry> entries = new ArrayDeque<>();
    Optional<History.Entry> before = Optional.empty();
    for (long number : oldestFirst(history.times().keySet(), limit)) {
      before =
          history.at(
              number,
              before
                  .filter(entry -> entry.snapshot().version().number() == number - 1)
                  .map(History.Entry::fingerprint));
      before.ifPresent(
          entry ->
              entries.push(
                  new Entry(
                      number,
                      entry.snapshot().version().committedAt(),
                      entry.operation(),
                      Optional.of(entry.snapshot().rows()),
                      Long.parseLong(entry.fingerprint().fragmentCount()),
                      metricsAmong(
                          TransactionReads.propertiesOf(latest, number, entry.operation())))));
    }
    return entries.stream().limit(limit).toList();
  }

  private static Map<String, String> metricsAmong(Map<String, String> properties) {
    Map<String, String> metrics = new TreeMap<>();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(METRIC)) {
            metrics.put(key.substring(METRIC.length()), value);
          }
        });
    return metrics;
  }
}
