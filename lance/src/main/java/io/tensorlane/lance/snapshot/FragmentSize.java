package io.tensorlane.lance.snapshot;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.FragmentFiles;
import java.util.ArrayList;
import java.util.List;
import org.lance.FragmentMetadata;
import org.lance.ManifestSummary;

/**
 * A fragment's rows with and without the deleted ones, and its bytes, or 0 if those are unknown.
 */
public record FragmentSize(int id, long physicalRows, long liveRows, long bytes) {
  /** A version's fragments as one. */
  public static FragmentSize ofAll(OpenVersion version) {
    return version.cached(
        FragmentSize.class,
        () -> {
          ManifestSummary all = version.dataset().getVersion().getManifestSummary();
          return new FragmentSize(
              0, all.getTotalDataFileRows(), all.getTotalRows(), all.getTotalFilesSize());
        });
  }

  public static long count(OpenVersion version) {
    return version.dataset().getVersion().getManifestSummary().getTotalFragments();
  }

  public static FragmentSize of(FragmentMetadata fragment) {
    return new FragmentSize(
        fragment.getId(),
        fragment.getPhysicalRows(),
        fragment.getNumRows(),
        FragmentFiles.bytes(fragment.getFiles()));
  }

  /** The ids in so many runs of about equal rows, or in one for each if there are fewer. */
  public static List<List<Integer>> runs(List<FragmentSize> fragments, int count) {
    List<List<Integer>> runs = new ArrayList<>();
    long left = fragments.stream().mapToLong(FragmentSize::liveRows).sum();
    int next = 0;
    for (int runsLeft = Math.min(count, fragments.size()); runsLeft > 0; runsLeft--) {
      List<Integer> run = new ArrayList<>();
      long end = left - left / runsLeft;
      do {
        left -= fragments.get(next).liveRows;
        run.add(fragments.get(next++).id);
      } while (fragments.size() - next >= runsLeft
          && (runsLeft == 1 || left - fragments.get(next).liveRows / 2 > end));
      runs.add(run);
    }
    return runs;
  }
}
