package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.index.Metric;
import io.tensorlane.lance.index.SearchDistances;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.workaround.SchemaExport;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.operation.Delete;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Update;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

/**
 * Records {@link SearchDistances} beside a commit that drops an index and cannot change metadata.
 * The function gives them for a version.
 */
public record RecordDistances(Function<OpenVersion, Map<String, Metric>> distances)
    implements Change {
  static boolean mustPrecede(Operation operation, OpenVersion latest) {
    if (!(operation instanceof Delete
        || operation instanceof Update
        || operation instanceof Merge)) {
      return false;
    }
    Set<Long> removed =
        new HashSet<>(
            operation instanceof Delete delete
                ? delete.deletedFragmentIds()
                : operation instanceof Update update ? update.removedFragmentIds() : List.of());
    // An index loses the fragments in which its column gets another file.
    Set<Integer> modified = new HashSet<>();
    Set<Integer> updated = new HashSet<>();
    if (operation instanceof Update update) {
      LongStream.of(update.fieldsModified()).forEach(id -> modified.add((int) id));
      update.updatedFragments().forEach(fragment -> updated.add(fragment.getId()));
    }
    return TableIndex.all(latest).stream()
            .filter(TableIndex::isVector)
            .anyMatch(
                index ->
                    index.coverage().stream()
                        .noneMatch(
                            id ->
                                latest.fragments().containsKey(id)
                                    && !removed.contains((long) id)
                                    && !(updated.contains(id)
                                        && modified.containsAll(index.fieldIds()))))
        && !new RecordDistances(SearchDistances::of).isIn(latest);
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    Map<String, Metric> byColumn = distances.apply(latest);
    Map<Integer, UpdateMap> updates = new HashMap<>();
    for (Field column : SchemaExport.numberedColumns(latest).orElse(List.of())) {
      Metric wanted = byColumn.get(column.getName());
      if (wanted != null
          && column.getType() instanceof ArrowType.FixedSizeList
          && wanted != SearchDistances.recordedIn(column.getMetadata()).orElse(Metric.L2)) {
        updates.put(
            FieldIds.of(column).orElseThrow(),
            UpdateMap.builder().updates(Map.of(SearchDistances.KEY, wanted.toString())).build());
      }
    }
    return updates.isEmpty()
        ? Optional.empty()
        : Optional.of(UpdateConfig.builder().fieldMetadataUpdates(updates).build());
  }

  @Override
  public boolean isIn(OpenVersion version) {
    return plan(version).isEmpty();
  }
}
