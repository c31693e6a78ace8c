package io.tensorlane.lance.maintenance;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Groups the fragments that are worth rewriting: small ones, and those of which more than a share
 * is deleted. One of more than half the size is left alone, so that no row is rewritten again and
 * again.
 */
public record CompactionPlanner(long maxRows, long maxBytes, double deletionThreshold) {
  /**
   * The groups of a table. Fragments that are in no one partition are all rewritten, to divide
   * them.
   */
  public List<List<FragmentSize>> groups(Snapshot table, int maxFragments) {
    Map<Integer, Partition> partitions = PartitionMarks.of(table);
    boolean partitioned =
        !Partitioning.of(table.fields()).isEmpty() && table.table().folder().isPresent();
    List<List<FragmentSize>> groups = new ArrayList<>();
    for (List<FragmentSize> fragments : mergeable(table)) {
      fragments.stream()
          .collect(
              Collectors.groupingBy(
                  fragment -> Optional.ofNullable(partitions.get(fragment.id())),
                  LinkedHashMap::new,
                  Collectors.toList()))
          .forEach(
              (partition, own) -> groups.addAll(groups(own, partitioned && partition.isEmpty())));
    }
    List<List<FragmentSize>> first = new ArrayList<>();
    int left = maxFragments;
    for (List<FragmentSize> group : groups) {
      if (group.size() <= left || left > 1) {
        first.add(group.subList(0, Math.min(left, group.size())));
        left -= Math.min(left, group.size());
      }
    }
    return first;
  }

  /**
   * The sets within which fragments may be merged. With stable row ids, Lance refuses to merge one
   * that a segment of an index has with one that it lacks.
   */
  private static Collection<List<FragmentSize>> mergeable(Snapshot table) {
    List<FragmentSize> fragments = table.fragments().orElse(List.of());
    if (table.hasAddressesAsIds()) {
      return List.of(fragments);
    }
    try (OpenVersion open = table.version().open()) {
      List<Set<Integer>> segments =
          TableIndex.ofColumns(open).stream()
              .flatMap(
                  index ->
                      index.segments().stream()
                          .map(segment -> index.only(List.of(segment)).coverage()))
              .toList();
      // Without its manifest, no ids can be reserved for the indexes.
      boolean reserves = table.table().folder().isPresent();
      return fragments.stream()
          .filter(
              fragment ->
                  reserves || segments.stream().noneMatch(ids -> ids.contains(fragment.id())))
          .collect(
              Collectors.groupingBy(
                  fragment -> segments.stream().map(ids -> ids.contains(fragment.id())).toList(),
                  LinkedHashMap::new,
                  Collectors.toList()))
          .values();
    }
  }

  List<List<FragmentSize>> groups(List<FragmentSize> fragments) {
    return groups(fragments, /* all= */ false);
  }

  private List<List<FragmentSize>> groups(List<FragmentSize> fragments, boolean all) {
    List<List<FragmentSize>> groups = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    for (FragmentSize fragment : fragments) {
      if (fragment.liveRows() > 0
          && (all
              || isSparse(fragment)
              || (fragment.liveRows() <= maxRows / 2 && fragment.bytes() <= maxBytes / 2))) {
        if (groups.isEmpty()
            || rows + fragment.liveRows() > maxRows
            || bytes + fragment.bytes() > maxBytes) {
          groups.add(new ArrayList<>());
          rows = 0;
          bytes = 0;
        }
        groups.get(groups.size() - 1).add(fragment);
        rows += fragment.liveRows();
        bytes += fragment.bytes();
      }
    }
    groups.removeIf(group -> !all && group.size() == 1 && !isSparse(group.get(0)));
    return groups;
  }

  private boolean isSparse(FragmentSize fragment) {
    return (double) (fragment.physicalRows() - fragment.liveRows())
        > deletionThreshold * (double) fragment.physicalRows();
  }
}
