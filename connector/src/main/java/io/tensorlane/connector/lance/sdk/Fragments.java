package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.DeletionFile;

/** Compares the fragments of two versions. An overwrite uses ids again, so it goes by files too. */
final class Fragments {
  private Fragments() {}

  static SortedMap<Integer, FragmentMetadata> of(TableLocation table, Dataset version) {
    if (!Snapshot.canListFragments(version)) {
      throw new UsageException(
          "The Lance table %s was written by an early Lance, which did not count its fragments' rows. Write its own rows over it, with save() or REPLACE TABLE, to upgrade it."
              .formatted(table));
    }
    SortedMap<Integer, FragmentMetadata> fragments = new TreeMap<>();
    version
        .getFragments()
        .forEach(fragment -> fragments.put(fragment.getId(), fragment.metadata()));
    return fragments;
  }

  /** Whether an address means the same row in both. Columns and deletions may differ. */
  static boolean sameRows(FragmentMetadata one, @Nullable FragmentMetadata other) {
    return other != null
        && one.getPhysicalRows() == other.getPhysicalRows()
        && !Collections.disjoint(paths(one), paths(other));
  }

  /** Only deletions may differ. */
  static boolean sameFiles(FragmentMetadata one, @Nullable FragmentMetadata other) {
    return other != null && paths(one).equals(paths(other));
  }

  static boolean identical(FragmentMetadata one, @Nullable FragmentMetadata other) {
    return other != null && describe(one).equals(describe(other));
  }

  /** Whether the later version has a fragment that the earlier has not. */
  static boolean anyAdded(
      Map<Integer, FragmentMetadata> earlier, Map<Integer, FragmentMetadata> later) {
    return later.values().stream()
        .anyMatch(fragment -> !sameRows(fragment, earlier.get(fragment.getId())));
  }

  static FragmentMetadata withFiles(FragmentMetadata fragment, List<DataFile> files) {
    return new FragmentMetadata(
        fragment.getId(),
        // Kryo can fill only a mutable list.
        new ArrayList<>(files),
        fragment.getPhysicalRows(),
        fragment.getDeletionFile(),
        fragment.getRowIdMeta(),
        fragment.getCreatedAtVersionMeta(),
        fragment.getLastUpdatedAtVersionMeta());
  }

  /** Equal for identical fragments alone. */
  static String describe(FragmentMetadata fragment) {
    DeletionFile deletions = fragment.getDeletionFile();
    return fragment.getId()
        + " "
        + paths(fragment)
        + (deletions == null ? "" : " " + deletions.getId());
  }

  private static List<String> paths(FragmentMetadata fragment) {
    return fragment.getFiles().stream().map(DataFile::getPath).toList();
  }
}
