package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Transaction;
import org.lance.index.Index;
import org.lance.operation.Delete;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Restore;
import org.lance.operation.Update;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;
import org.lance.schema.LanceField;

/**
 * Keeps the distance by which a column is searched when its index goes. Lance drops a vector index
 * in an overwrite, and when none of its rows is left. The column's metadata then takes the distance
 * over, in a version of its own where the commit cannot change metadata.
 */
public final class SearchDistances {
  /** Stored tables hold this key, so it may not change. */
  private static final String KEY = "tensorlane.distance";

  private SearchDistances() {}

  /** The distance of the column's last index. An index that it has now comes first. */
  public static Optional<Metric> recorded(Field column) {
    return Metric.parse(column.getMetadata().getOrDefault(KEY, ""));
  }

  /** The columns that replace a table's, with the distances of their namesakes. */
  static List<Field> carryOver(TableLocation table, Dataset replaced, List<Field> columns) {
    if (columns.stream().noneMatch(SearchDistances::holdsVectors)) {
      return columns;
    }
    Map<String, Metric> distances = of(table, replaced);
    return columns.stream()
        .map(
            column -> {
              Metric metric = distances.get(column.getName());
              if (metric == null || !holdsVectors(column)) {
                return column;
              }
              Map<String, String> metadata = new TreeMap<>(column.getMetadata());
              metadata.put(KEY, metric.toString());
              return new Field(
                  column.getName(),
                  new FieldType(
                      column.isNullable(), column.getType(), column.getDictionary(), metadata),
                  column.getChildren());
            })
        .toList();
  }

  /** Commits a change, and records the distances that it would lose. */
  static void keepThrough(TableLocation table, Change change, Consumer<Change> commit) {
    Watched watched = new Watched(table, change);
    commit.accept(watched);
    if (!watched.beforeRestore.isEmpty()) {
      new CommitLoop(table)
          .run(
              new Recording(
                  table,
                  restored -> {
                    Map<String, Metric> lost = new HashMap<>(watched.beforeRestore);
                    lost.keySet().removeAll(of(table, restored).keySet());
                    return lost;
                  }));
    }
  }

  /** By column. Absent for one that never had an index. */
  private static Map<String, Metric> of(TableLocation table, Dataset version) {
    try {
      Map<String, Metric> distances = new HashMap<>();
      boolean indexed = version.getIndexes().stream().anyMatch(Indexes::isVector);
      for (Field column : CData.schemaOf(version).getFields()) {
        Optional<Metric> ofIndex =
            indexed && holdsVectors(column)
                ? Indexes.vectorIndexOn(version, column.getName())
                    .flatMap(index -> Indexes.metricOf(version, index))
                : Optional.empty();
        ofIndex
            .or(() -> recorded(column))
            .ifPresent(metric -> distances.put(column.getName(), metric));
      }
      return distances;
    } catch (Exception e) {
      throw LanceException.of("read the indexes of", table, e);
    }
  }

  private static boolean holdsVectors(Field column) {
    return column.getType() instanceof ArrowType.FixedSizeList;
  }

  private static final class Watched implements Change {
    private final TableLocation table;
    private final Change change;
    private Map<String, Metric> beforeRestore = Map.of();

    Watched(TableLocation table, Change change) {
      this.table = table;
      this.change = change;
    }

    @Override
    public Optional<Transaction> plan(@Nullable Dataset latest) {
      Optional<Transaction> planned = change.plan(latest);
      if (latest == null || planned.isEmpty()) {
        return planned;
      }
      Operation operation = planned.get().operation();
      Recording recording = new Recording(table, version -> of(table, version));
      if (operation instanceof Restore) {
        beforeRestore = of(table, latest);
      } else if (dropsVectorIndex(operation, latest) && !recording.isIn(latest)) {
        planned.get().close();
        new CommitLoop(table).run(recording);
        try (Dataset recorded = Datasets.requireLatest(table)) {
          return change.plan(recorded);
        }
      }
      return planned;
    }

    @Override
    public boolean isIn(Dataset version) {
      return change.isIn(version);
    }

    private boolean dropsVectorIndex(Operation operation, Dataset latest) {
      if (!(operation instanceof Delete
          || operation instanceof Update
          || operation instanceof Merge)) {
        return false;
      }
      Map<String, List<Index>> indexes =
          latest.getIndexes().stream()
              .filter(Indexes::isVector)
              .collect(Collectors.groupingBy(Index::name));
      if (indexes.isEmpty()) {
        return false;
      }
      Set<Integer> left = new HashSet<>(Fragments.of(table, latest).keySet());
      List<Long> removed =
          operation instanceof Delete delete
              ? delete.deletedFragmentIds()
              : operation instanceof Update update ? update.removedFragmentIds() : List.of();
      removed.forEach(id -> left.remove(id.intValue()));
      return indexes.values().stream()
          .anyMatch(segments -> IndexAudit.coverage(segments).stream().noneMatch(left::contains));
    }
  }

  /** Records the distances that the function gives for a version, by column. */
  private record Recording(TableLocation table, Function<Dataset, Map<String, Metric>> distances)
      implements Change {
    @Override
    public Optional<Transaction> plan(@Nullable Dataset latest) {
      if (latest == null) {
        throw LanceException.dropped(table);
      }
      Map<Integer, UpdateMap> updates = updates(latest);
      return updates.isEmpty()
          ? Optional.empty()
          : Optional.of(
              Change.of(
                  latest.version(), UpdateConfig.builder().fieldMetadataUpdates(updates).build()));
    }

    @Override
    public boolean isIn(Dataset version) {
      return updates(version).isEmpty();
    }

    private Map<Integer, UpdateMap> updates(Dataset version) {
      Map<String, Metric> byColumn = distances.apply(version);
      Map<Integer, UpdateMap> updates = new HashMap<>();
      for (LanceField column : ColumnPaths.columns(version)) {
        Metric wanted = byColumn.get(column.getName());
        if (wanted != null
            && column.getType() instanceof ArrowType.FixedSizeList
            && wanted
                != Metric.parse(column.getMetadata().getOrDefault(KEY, "")).orElse(Metric.L2)) {
          updates.put(
              column.getId(), UpdateMap.builder().updates(Map.of(KEY, wanted.toString())).build());
        }
      }
      return updates;
    }
  }
}
