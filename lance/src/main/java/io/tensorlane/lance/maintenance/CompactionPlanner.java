package io.tensorlane.lance.maintenance;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Groups the fragments that are worth rewriting: small ones, and those of which more than a share
 * is deleted. One of more than half the size is left alone, so that no row is rewritten again and
 * again.
 */
public record CompactionPlanner(long maxRows, long maxBytes, double deletionThreshold) {
  /**
   * The sets within which fragments may be merged. With stable row ids, Lance refuses to merge one
   * that a segment of an index has with one that it lacks.
   */
  public static Collection<List<FragmentSize>> mergeable(Snapshot table) {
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

  public List<List<FragmentSize>> groups(List<FragmentSize> fragments) {
    List<List<FragmentSize>> groups = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    for (FragmentSize fragment : fragments) {
      if (fragment.liveRows() > 0
          && (isSparse(fragment)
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
    groups.removeIf(group -> group.size() == 1 && !isSparse(group.get(0)));
    return groups;
  }

  private boolean isSparse(FragmentSize fragment) {
    return (double) (fragment.physicalRows() - fragment.liveRows())
        > deletionThreshold * (double) fragment.physicalRows();
  }
}
