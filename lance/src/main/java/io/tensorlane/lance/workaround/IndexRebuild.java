package io.tensorlane.lance.workaround;

import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.Metric;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.index.VectorModel;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lance.index.Index;

/**
 * Chooses how to bring an index up to date. The SDK's own update keeps entries for old values and
 * for fragments that are gone, and fails on or garbles segments and zones. So the segments that are
 * still right stay, and new ones are built for the other fragments. An index that cannot be updated
 * is left alone, and the rows that it lacks are scanned.
 */
public final class IndexRebuild {
  /** The statistics of an index that are also its settings. */
  private static final Set<String> SETTINGS =
      Set.of("rows_per_zone", "number_of_items", "probability");

  public sealed interface Step extends Serializable {}

  /** Only the SDK's own update knows the index's model. */
  public record Extend(int segmentsToMerge, int fragments) implements Step {}

  /**
   * Builds segments for some fragments, in place of all but the kept ones.
   *
   * @param model null if a vector index must be trained
   */
  public record Build(
      IndexSpec spec, List<Integer> fragments, Set<UUID> kept, @Nullable VectorModel model)
      implements Step {}

  private final TableIndex index;
  private final String column;
  private final Set<Integer> fragments;

  private IndexRebuild(TableIndex index, String column) {
    this.index = index;
    this.column = column;
    this.fragments = index.version().fragments().keySet();
  }

  /** Empty if there is nothing to do. */
  public static Optional<Step> stepFor(TableIndex index) {
    String column =
        index.fieldIds().size() == 1
            ? TableIndex.fieldPaths(index.version()).get(index.fieldIds().get(0))
            : null;
    if (column == null || index.version().fragments().isEmpty()) {
      return Optional.empty();
    }
    IndexRebuild choice = new IndexRebuild(index, column);
    return index.isVector() ? choice.forVectors() : choice.forScalars();
  }

  private Optional<Step> forScalars() {
    List<Index> own = IndexAudit.own(index);
    if (isComplete(own) || isComplete(IndexAudit.sound(index))) {
      return Optional.empty();
    }
    return IndexSpec.Kind.parse(index.type().name())
        .map(
            kind -> {
              Map<String, Object> settings = new TreeMap<>();
              if (kind == IndexSpec.Kind.INVERTED) {
                settings.putAll(TextIndex.settingsOf(index));
              } else if (kind.sharing != IndexSpec.Sharing.PARTS) {
                index.statistics().forEach((key, value) -> settings.put(key.toString(), value));
                settings.keySet().retainAll(SETTINGS);
              }
              // Another client's segments cannot be vouched for once their version is vacuumed.
              boolean keeps =
                  kind.sharing != IndexSpec.Sharing.NONE
                      && !index.version().dataset().hasStableRowIds()
                      && (!kind.hasOneSegment()
                          || (own.size() == 1 && index.version().table().folder().isPresent()));
              return build(
                  new IndexSpec(index.name(), column, kind, settings),
                  keeps ? own : List.of(),
                  null);
            });
  }

  private Optional<Step> forVectors() {
    List<Index> searchable = IndexAudit.searchable(index);
    if (isComplete(searchable)) {
      return Optional.empty();
    }
    IndexSpec spec = vectorSpec().orElse(null);
    List<Index> intact =
        searchable.stream()
            .filter(segment -> fragments.containsAll(segment.fragments().orElse(List.of(-1))))
            .toList();
    boolean trains = spec != null && index.version().dataset().countRows() >= spec.leastRows();
    // With no segment left, the column may hold other vectors than the model has seen.
    if (spec != null
        && VectorModel.suits(index.version(), column)
        && !(trains && intact.isEmpty())) {
      Optional<VectorModel> model = VectorModel.of(index, spec.kind());
      if (model.isPresent()) {
        return Optional.of(build(spec, intact, model.get()));
      }
    }
    if (searchable.size() == index.segments().size()
        && CapitalVectorColumn.isLowerCase(column)
        && !(trains && intact.isEmpty())) {
      int lacking = uncovered(searchable).size();
      // Segments may each have their own centroids and scale, which a merge would mix up.
      return Optional.<Step>of(new Extend(index.segments().size() == 1 ? 1 : 0, lacking))
          .filter(any -> lacking > 0);
    }
    return Optional.ofNullable(spec)
        .filter(any -> trains && CapitalVectorColumn.canIndex(index.version(), column))
        .map(any -> build(any, List.of(), null));
  }

  /** Whether these are all its segments, and have just the fragments of the version. */
  private boolean isComplete(List<Index> right) {
    return right.size() == index.segments().size() && index.coverage().equals(fragments);
  }

  private List<Integer> uncovered(List<Index> segments) {
    Set<Integer> covered = index.only(segments).coverage();
    return fragments.stream().filter(id -> !covered.contains(id)).toList();
  }

  private Step build(IndexSpec spec, List<Index> kept, @Nullable VectorModel model) {
    return new Build(
        spec, uncovered(kept), kept.stream().map(Index::uuid).collect(Collectors.toSet()), model);
  }

  /** Empty for a kind that the connector does not build. */
  private Optional<IndexSpec> vectorSpec() {
    Map<?, ?> statistics = index.statistics();
    Map<String, Object> settings = new TreeMap<>();
    if (statistics.get("sub_index") instanceof Map<?, ?> inner) {
      Map<?, ?> graph = inner.get("params") instanceof Map<?, ?> given ? given : Map.of();
      Stream.of(IndexSpec.EDGES, IndexSpec.BUILD_CANDIDATES, IndexSpec.LEVELS)
          .forEach(key -> settings.put(key, graph.get(key)));
      settings.put(IndexSpec.SUB_VECTORS, inner.get(IndexSpec.SUB_VECTORS));
      settings.put(IndexSpec.BITS, inner.get("nbits"));
    }
    settings.put(IndexSpec.PARTITIONS, statistics.get(IndexSpec.PARTITIONS));
    return Metric.parse(String.valueOf(statistics.get("metric_type")))
        .filter(any -> statistics.get(IndexSpec.PARTITIONS) instanceof Integer)
        .flatMap(
            metric -> {
              settings.put(IndexSpec.DISTANCE_TYPE, metric);
              return IndexSpec.Kind.parse(String.valueOf(statistics.get("index_type")))
                  .map(kind -> new IndexSpec(index.name(), column, kind, settings));
            });
  }
}
