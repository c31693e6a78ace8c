package io.tensorlane.lance.scan;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Divides a scan into tasks by bytes, as Spark does for files. Tasks keep the rows' order.
 *
 * @param openCost the bytes that opening a fragment is worth
 */
public record TaskPlanner(long maxTaskBytes, long openCost, int leastTasks) {
  /** The most rows whose index one task searches, unless one segment has more. */
  private static final long INDEXED_ROWS_A_TASK = 4_000_000;

  /** The fragments that a search has an index for come first, and the others are spread. */
  public List<RowSelection> plan(Snapshot table, ScanSpec scan) {
    if (table.fragments().isEmpty()) {
      return List.of(new RowSelection.WholeTable());
    }
    List<FragmentSize> fragments = table.fragments().get();
    List<List<Integer>> indexed = List.of();
    List<FieldPath> read = scan.fields();
    if (scan.query() instanceof Query.Nearest search) {
      // A search reads its other columns for few rows.
      read = List.of(FieldPath.of(search.column()));
      Query.Probing index = search.index();
      if (index != null) {
        indexed = groups(index.segments(), fragments);
        fragments = index.skipsOtherRows() ? List.of() : fragments;
      }
    } else if (scan.query() instanceof Query.Text search) {
      read =
          search.conditions().stream()
              .flatMap(List::stream)
              .map(match -> FieldPath.of(match.column()))
              .toList();
      // Each task searches the whole index, so more of them only share the fetching.
      List<FragmentSize> covered = among(fragments, search.indexedFragments());
      indexed = FragmentSize.runs(covered, Math.min(leastTasks, tasksFor(covered)));
    }
    Set<Integer> done = indexed.stream().flatMap(List::stream).collect(Collectors.toSet());
    return Stream.concat(
            indexed.stream().<RowSelection>map(RowSelection.Fragments::new),
            spread(
                fragments.stream().filter(fragment -> !done.contains(fragment.id())).toList(),
                RowWidth.of(table, scan.withFields(read).decodedFields()))
                .stream())
        .toList();
  }

  /** The fragments of neighbouring segments. */
  private List<List<Integer>> groups(List<RoaringBitmap> segments, List<FragmentSize> fragments) {
    List<List<FragmentSize>> members =
        segments.stream()
            .map(each -> among(fragments, each))
            .filter(each -> !each.isEmpty())
            .toList();
    List<FragmentSize> sizes =
        IntStream.range(0, members.size())
            .mapToObj(i -> new FragmentSize(i, 0, rowsOf(members.get(i)), 0))
            .toList();
    Set<Integer> taken = new HashSet<>();
    return FragmentSize.runs(sizes, Math.max(leastTasks, tasksFor(sizes))).stream()
        .map(
            run ->
                run.stream()
                    .flatMap(segment -> members.get(segment).stream().map(FragmentSize::id))
                    .filter(taken::add)
                    .sorted()
                    .toList())
        .filter(group -> !group.isEmpty())
        .toList();
  }

  private static List<FragmentSize> among(List<FragmentSize> fragments, RoaringBitmap ids) {
    return fragments.stream().filter(fragment -> ids.contains(fragment.id())).toList();
  }

  private static int tasksFor(List<FragmentSize> indexed) {
    return (int) (1 + rowsOf(indexed) / INDEXED_ROWS_A_TASK);
  }

  private static long rowsOf(List<FragmentSize> fragments) {
    return fragments.stream().mapToLong(FragmentSize::liveRows).sum();
  }

  private List<RowSelection> spread(List<FragmentSize> fragments, RowWidth width) {
    double total =
        fragments.stream()
            .mapToDouble(fragment -> bytes(fragment, width) + (double) openCost)
            .sum();
    double taskBytes =
        Math.max(
            1, Math.min((double) maxTaskBytes, Math.max((double) openCost, total / leastTasks)));

    List<RowSelection> tasks = new ArrayList<>();
    List<Integer> packed = new ArrayList<>();
    double packedBytes = 0;
    for (FragmentSize fragment : fragments) {
      double bytes = bytes(fragment, width);
      if (packedBytes + bytes > taskBytes) {
        flush(packed, tasks);
        packedBytes = 0;
      }
      int slices = (int) Math.min(Math.ceil(bytes / taskBytes), (double) fragment.liveRows());
      if (slices > 1) {
        for (int index = 0; index < slices; index++) {
          tasks.add(
              new RowSelection.Slice(
                  fragment.id(), fragment.physicalRows(), fragment.liveRows(), index, slices));
        }
      } else {
        packed.add(fragment.id());
        packedBytes += bytes + (double) openCost;
      }
    }
    flush(packed, tasks);
    return tasks;
  }

  private static void flush(List<Integer> packed, List<RowSelection> tasks) {
    if (!packed.isEmpty()) {
      tasks.add(new RowSelection.Fragments(List.copyOf(packed)));
      packed.clear();
    }
  }

  private static double bytes(FragmentSize fragment, RowWidth width) {
    return width.atMost(fragment) * (double) fragment.physicalRows();
  }
}
