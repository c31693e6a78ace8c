package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.util.JsonUtils;

/**
 * Brings one index up to date. The SDK's own update keeps entries for old values and for fragments
 * that are gone, and fails on or garbles segments and zones. So most kinds are built anew, with the
 * settings that they had. An index that cannot be updated is left alone, and Lance scans the rows
 * that it lacks.
 */
final class IndexUpdate {
  /** The statistics of an index that are also its settings. */
  private static final Set<String> SETTINGS =
      Set.of("rows_per_zone", "number_of_items", "probability");

  private final TableLocation table;
  private final Dataset latest;
  private final String name;
  private final Set<Integer> fragments;

  private IndexUpdate(TableLocation table, Dataset latest, String name) {
    this.table = table;
    this.latest = latest;
    this.name = name;
    this.fragments = Fragments.of(table, latest).keySet();
  }

  static void run(TableLocation table, Dataset latest) {
    for (String name : latest.listIndexes().stream().distinct().sorted().toList()) {
      try {
        new IndexUpdate(table, latest, name).run();
      } catch (LanceException e) {
        throw e;
      } catch (Exception e) {
        throw LanceException.of("update the index '%s' of".formatted(name), table, e);
      }
    }
  }

  private void run() {
    List<Index> segments = segments();
    // Lance's own bookkeeping passes for indexes, and has no field.
    if (fragments.isEmpty() || segments.isEmpty() || segments.get(0).fields().size() != 1) {
      return;
    }
    Index first = segments.get(0);
    String column = ColumnPaths.of(latest).get(first.fields().get(0));
    if (column != null && Indexes.isVector(first)) {
      updateVectors(column, segments);
    } else if (column != null) {
      updateScalars(column, segments);
    }
  }

  private void updateScalars(String column, List<Index> segments) {
    IndexType type = segments.get(0).indexType();
    Set<Integer> covered = IndexAudit.coverage(segments);
    IndexAudit.Verdict verdict = IndexAudit.of(table, latest, segments);
    boolean intact = fragments.containsAll(covered) && verdict != IndexAudit.Verdict.STALE;
    boolean complete = intact && covered.containsAll(fragments);
    switch (type) {
      case BTREE, BITMAP -> {
        if (!complete || verdict != IndexAudit.Verdict.SOUND) {
          rebuild(column, type, Map.of());
        }
      }
      case ZONEMAP, BLOOM_FILTER, NGRAM, LABEL_LIST -> {
        if (!complete) {
          Map<Object, Object> settings = new TreeMap<>(Indexes.statistics(latest, name));
          settings.keySet().retainAll(SETTINGS);
          rebuild(column, type, settings);
        }
      }
      case INVERTED -> {
        if (intact && !complete) {
          extend(Integer.MAX_VALUE);
        } else if (!intact
            && Indexes.statistics(latest, name).get("params") instanceof Map<?, ?> settings) {
          rebuild(column, type, settings);
        }
      }
      default -> {}
    }
  }

  private void updateVectors(String column, List<Index> segments) {
    // Lance looks for the column in lower case.
    if (!column.equals(column.toLowerCase(Locale.ROOT))) {
      return;
    }
    if (IndexAudit.canSearch(table, latest, segments)
        && !IndexAudit.coverage(segments).containsAll(fragments)) {
      // Segments may each have their own centroids and scale, which a merge would mix up.
      extend(segments.size() == 1 ? 1 : 0);
    }
    // This also finds a column that was updated while the index was extended.
    if (!IndexAudit.canSearch(table, latest, segments())) {
      specOf(column).ifPresent(spec -> IndexBuild.of(spec).named(name).commit(table, latest));
    }
  }

  /** Empty for a kind that the connector does not build, or too few rows to train on. */
  private Optional<IndexSpec> specOf(String column) {
    Map<?, ?> statistics = Indexes.statistics(latest, name);
    String kind = String.valueOf(statistics.get("index_type"));
    if (!kind.matches("IVF_(FLAT|PQ)")
        || !(statistics.get("num_partitions") instanceof Integer partitions)) {
      return Optional.empty();
    }
    int subVectors =
        statistics.get("sub_index") instanceof Map<?, ?> codes
                && codes.get("num_sub_vectors") instanceof Integer count
            ? count
            : 0;
    return Metric.parse(String.valueOf(statistics.get("metric_type")))
        .map(
            metric ->
                new IndexSpec(column, IndexSpec.Kind.valueOf(kind), metric, partitions, subVectors))
        .filter(spec -> latest.countRows() >= spec.leastRows());
  }

  private void extend(int segmentsToMerge) {
    latest.optimizeIndices(
        OptimizeOptions.builder()
            .indexNames(List.of(name))
            .numIndicesToMerge(segmentsToMerge)
            .build());
  }

  private void rebuild(String column, IndexType type, Map<?, ?> settings) {
    Map<String, Object> json = new TreeMap<>();
    settings.forEach((key, value) -> json.put(key.toString(), value));
    ScalarIndexParams parameters =
        ScalarIndexParams.create(
            type.name().toLowerCase(Locale.ROOT).replace("_", ""), JsonUtils.toJson(json));
    new IndexBuild(
            column,
            Optional.of(name),
            type,
            IndexParams.builder().setScalarIndexParams(parameters).build())
        .commit(table, latest);
  }

  private List<Index> segments() {
    return latest.getIndexes().stream().filter(index -> index.name().equals(name)).toList();
  }
}
