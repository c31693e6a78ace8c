package io.tensorlane.lance.snapshot;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.DeletionFile;

/** Compares the fragments of two versions. An overwrite uses ids again, so it goes by files too. */
public final class Fragments {
  private Fragments() {}

  /** By their ids. Version 0 is a table before its first commit. */
  public static Map<Integer, FragmentMetadata> of(TableVersion version) {
    if (version.number() == 0) {
      return Map.of();
    }
    try (OpenVersion open = version.open()) {
      return open.fragments();
    }
  }

  /** Whether an address means the same row in both. Columns and deletions may differ. */
  public static boolean sameRows(FragmentMetadata one, @Nullable FragmentMetadata other) {
    return other != null
        && one.getPhysicalRows() == other.getPhysicalRows()
        && !Collections.disjoint(paths(one), paths(other));
  }

  /** Only deletions may differ. */
  public static boolean sameFiles(FragmentMetadata one, @Nullable FragmentMetadata other) {
    return other != null && paths(one).equals(paths(other));
  }

  public static boolean identical(FragmentMetadata one, @Nullable FragmentMetadata other) {
    return other != null && describe(one).equals(describe(other));
  }

  /** Whether the later version has a fragment that the earlier has not. */
  public static boolean anyAdded(
      Map<Integer, FragmentMetadata> earlier, Map<Integer, FragmentMetadata> later) {
    return later.values().stream()
        .anyMatch(fragment -> !sameRows(fragment, earlier.get(fragment.getId())));
  }

  public static FragmentMetadata withFiles(FragmentMetadata fragment, List<DataFile> files) {
    return with(fragment, fragment.getId(), files);
  }

  public static FragmentMetadata with(FragmentMetadata fragment, int id, List<DataFile> files) {
    return new FragmentMetadata(
        id,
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
