package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.index.IndexCriteria;
import org.lance.index.IndexDescription;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.VectorIndexParams;

/** Builds a table's indexes, and finds the one that a search would use. */
public final class Indexes {
  private static final int PQ_BITS = 8;
  private static final int PQ_ITERATIONS = 50;
  private static final Pattern METRIC = Pattern.compile("\"metric_type\"\\s*:\\s*\"(\\w+)\"");

  private Indexes() {}

  /** Commits a new version, in which the index replaces the column's earlier one. */
  public static void create(TableLocation table, IndexSpec spec) {
    try (Dataset latest = Datasets.requireLatest(table)) {
      try {
        IndexOptions.Builder options =
            IndexOptions.builder(
                List.of(spec.column()), IndexType.valueOf(spec.kind().name()), parameters(spec));
        on(latest, spec.column()).ifPresent(earlier -> options.withIndexName(earlier.getName()));
        latest.createIndex(options.replace(true).build());
      } catch (Exception e) {
        throw LanceException.of("index the column '%s' of".formatted(spec.column()), table, e);
      }
    }
  }

  /** Adds the rows that they lack to all indexes, in a new version if there are any. */
  public static void update(TableLocation table) {
    try (Dataset latest = Datasets.requireLatest(table)) {
      Set<Integer> fragments = Fragments.of(table, latest).keySet();
      try {
        Map<String, Set<Integer>> covered = new HashMap<>();
        latest
            .getIndexes()
            .forEach(
                index ->
                    covered
                        .computeIfAbsent(index.name(), name -> new HashSet<>())
                        .addAll(index.fragments().orElse(List.of())));
        // Lance's own bookkeeping passes for indexes.
        covered
            .entrySet()
            .removeIf(
                index ->
                    index.getKey().startsWith("__") || index.getValue().containsAll(fragments));
        if (!covered.isEmpty()) {
          latest.optimizeIndices(
              OptimizeOptions.builder()
                  .indexNames(List.copyOf(covered.keySet()))
                  .numIndicesToMerge(Integer.MAX_VALUE)
                  .build());
        }
      } catch (Exception e) {
        throw LanceException.of("update the indexes of", table, e);
      }
    }
  }

  /** The column's vector index, if it has one. */
  public static Optional<VectorIndex> find(TableVersion version, String column) {
    SharedTable table = OpenTables.acquire(version);
    try {
      table.open();
      return table.fact(
          List.of(VectorIndex.class, column), dataset -> read(version.location(), dataset, column));
    } finally {
      OpenTables.release(table);
    }
  }

  private static Optional<VectorIndex> read(TableLocation table, Dataset dataset, String column) {
    try {
      return on(dataset, column)
          .flatMap(
              index ->
                  metricOf(dataset, index)
                      .map(
                          metric ->
                              new VectorIndex(metric, !index.getIndexType().contains("FLAT"))));
    } catch (Exception e) {
      throw LanceException.of("read the indexes of", table, e);
    }
  }

  private static Optional<Metric> metricOf(Dataset dataset, IndexDescription index) {
    Matcher stated = METRIC.matcher(String.valueOf(index.getDetailsJson()));
    // Older writers record it only inside the index.
    String name =
        stated.find()
            ? stated.group(1)
            : dataset.getIndexStatistics(index.getName()).get("indices") instanceof List<?> parts
                    && !parts.isEmpty()
                    && parts.get(0) instanceof Map<?, ?> part
                ? String.valueOf(part.get("metric_type"))
                : "";
    return Stream.of(Metric.values())
        .filter(metric -> metric.name().equalsIgnoreCase(name))
        .findAny();
  }

  private static Optional<IndexDescription> on(Dataset dataset, String column) {
    return dataset.describeIndices(new IndexCriteria.Builder().forColumn(column).build()).stream()
        .findFirst();
  }

  private static IndexParams parameters(IndexSpec spec) {
    IndexParams.Builder parameters = IndexParams.builder();
    DistanceType metric = spec.metric().inSdk();
    return (switch (spec.kind()) {
          case IVF_FLAT ->
              parameters.setVectorIndexParams(VectorIndexParams.ivfFlat(spec.partitions(), metric));
          case IVF_PQ ->
              parameters.setVectorIndexParams(
                  VectorIndexParams.ivfPq(
                      spec.partitions(), PQ_BITS, spec.subVectors(), metric, PQ_ITERATIONS));
          case BTREE, BITMAP ->
              parameters.setScalarIndexParams(
                  ScalarIndexParams.create(spec.kind().name().toLowerCase(Locale.ROOT)));
        })
        .build();
  }
}
