package io.tensorlane.lance.scan;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;

/**
 * Divides a scan into tasks by bytes, as Spark does for files. Tasks keep the rows' order.
 *
 * @param openCost the bytes that opening a fragment is worth
 */
public record TaskPlanner(long maxTaskBytes, long openCost, int leastTasks) {
  public List<RowSelection> plan(Snapshot table, ScanSpec scan) {
    Query.Nearest search = scan.query() instanceof Query.Nearest nearest ? nearest : null;
    if (table.fragments().isEmpty() || (search != null && search.useIndex())) {
      return List.of(new RowSelection.WholeTable());
    }
    // A search reads its other columns for few rows.
    ScanSpec read = search == null ? scan : scan.withFields(List.of(FieldPath.of(search.column())));
    RowWidth width = RowWidth.of(table, read.decodedFields());
    List<FragmentSize> fragments = table.fragments().get();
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
