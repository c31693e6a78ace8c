package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexCriteria;
import org.lance.index.IndexDescription;
import org.lance.index.IndexType;

/** A table's indexes: builds and updates them, and finds those that a read may use. */
public final class Indexes {
  private static final Pattern METRIC = Pattern.compile("\"metric_type\"\\s*:\\s*\"(\\w+)\"");

  private Indexes() {}

  /** Commits a new version, in which the index replaces the column's earlier one. */
  public static void create(TableLocation table, IndexSpec spec) {
    change(table, latest -> IndexBuild.of(spec).commit(table, latest));
  }

  /** Brings all indexes up to date, with a new version for each that is not. */
  public static void update(TableLocation table) {
    change(table, latest -> IndexUpdate.run(table, latest));
  }

  /** The SDK commits an index by itself, and then cleans up if the table's settings say so. */
  private static void change(TableLocation table, Consumer<Dataset> commit) {
    table.requireWritable();
    try (Dataset latest = Datasets.requireLatest(table);
        VersionLog log = new VersionLog(table)) {
      WriterFeatures.requireKnown(table, latest);
      if (latest.getConfig().containsKey("lance.auto_cleanup.interval")) {
        BranchBases.sparing(
            log.times().keySet(),
            table,
            latest,
            log,
            () -> {
              commit.accept(latest);
              return latest;
            });
      } else {
        commit.accept(latest);
      }
    }
  }

  /** The column's vector index, if it has one. */
  public static Optional<VectorIndex> find(TableVersion version, String column) {
    TableLocation table = version.location();
    return fact(
        version,
        List.of(VectorIndex.class, column),
        dataset ->
            vectorIndexOn(dataset, column)
                .flatMap(
                    index ->
                        metricOf(dataset, index)
                            .map(
                                metric ->
                                    new VectorIndex(
                                        metric,
                                        !index.getIndexType().contains("FLAT"),
                                        IndexAudit.canSearch(
                                            table, dataset, index.getSegments())))));
  }

  /**
   * Whether a filter on these columns has an index to use, and none that could change its rows.
   * Lance uses all of a filter's indexes or none.
   */
  public static boolean canFilter(TableVersion version, Set<String> columns) {
    List<Boolean> verdicts =
        columns.stream()
            .flatMap(
                column ->
                    fact(
                        version,
                        List.of(IndexAudit.class, column),
                        dataset -> judge(version.location(), dataset, column))
                        .stream())
            .toList();
    return !verdicts.isEmpty() && !verdicts.contains(false);
  }

  /** For each index that could answer a filter on the column, whether it does so rightly. */
  private static List<Boolean> judge(TableLocation table, Dataset dataset, String column) {
    List<Index> all = dataset.getIndexes();
    // Lance cannot describe the indexes of early writers.
    if (all.isEmpty() || all.stream().anyMatch(index -> index.indexDetails().isEmpty())) {
      return List.of();
    }
    return on(dataset, column).stream()
        .map(IndexDescription::getSegments)
        // These answer only functions that no translated filter calls.
        .filter(
            segments ->
                segments.get(0).indexType() != IndexType.INVERTED
                    && segments.get(0).indexType() != IndexType.NGRAM)
        .map(
            segments ->
                IndexAudit.canFilter(
                    table, dataset, dataset.getSchema().findField(column), segments))
        .toList();
  }

  static List<IndexDescription> on(Dataset dataset, String column) {
    return dataset.describeIndices(new IndexCriteria.Builder().forColumn(column).build());
  }

  static Optional<IndexDescription> vectorIndexOn(Dataset dataset, String column) {
    return on(dataset, column).stream()
        .filter(index -> isVector(index.getSegments().get(0)))
        .findFirst();
  }

  /** The oldest indexes, which have no details, are all of vectors. */
  static boolean isVector(Index segment) {
    return segment.indexType() == IndexType.VECTOR || segment.indexDetails().isEmpty();
  }

  static Optional<Metric> metricOf(Dataset dataset, IndexDescription index) {
    Matcher stated = METRIC.matcher(String.valueOf(index.getDetailsJson()));
    // Older writers record it only inside the index.
    return Metric.parse(
        stated.find()
            ? stated.group(1)
            : String.valueOf(statistics(dataset, index.getName()).get("metric_type")));
  }

  /** What the index's first segment says of itself. This reads its files. */
  static Map<?, ?> statistics(Dataset dataset, String name) {
    return dataset.getIndexStatistics(name).get("indices") instanceof List<?> parts
            && !parts.isEmpty()
            && parts.get(0) instanceof Map<?, ?> part
        ? part
        : Map.of();
  }

  private static <T> T fact(TableVersion version, Object key, Function<Dataset, T> lookUp) {
    SharedTable table = OpenTables.acquire(version);
    try {
      table.open();
      return table.fact(
          key,
          dataset -> {
            try {
              return lookUp.apply(dataset);
            } catch (Exception e) {
              throw LanceException.of("read the indexes of", version.location(), e);
            }
          });
    } finally {
      OpenTables.release(table);
    }
  }
}
