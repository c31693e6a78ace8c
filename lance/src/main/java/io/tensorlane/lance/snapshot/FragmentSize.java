package io.tensorlane.lance.snapshot;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.FragmentFiles;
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

  public static FragmentSize of(FragmentMetadata fragment) {
    return new FragmentSize(
        fragment.getId(),
        fragment.getPhysicalRows(),
        fragment.getNumRows(),
        FragmentFiles.bytes(fragment.getFiles()));
  }
}
