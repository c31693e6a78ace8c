package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import org.lance.Branch;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Ref;

/**
 * The versions of main whose files a branch still uses. The SDK's cleanup overlooks a branch that
 * Lance 0.38 made, and removes those files.
 */
final class BranchBases {
  private BranchBases() {}

  /** Runs the SDK's cleanup. A tag is the only way to have it spare one version. */
  static <T> T sparing(
      Set<Long> doomed, TableLocation table, Dataset latest, VersionLog log, Supplier<T> cleanup) {
    List<String> pins = new ArrayList<>();
    try {
      for (long base : among(doomed, table, latest, log)) {
        String pin = "tensorlane-vacuum-" + UUID.randomUUID();
        latest.tags().create(pin, base);
        pins.add(pin);
      }
      return cleanup.get();
    } finally {
      pins.forEach(latest.tags()::delete);
    }
  }

  /** Those of the doomed versions that must stay. */
  static Set<Long> among(Set<Long> doomed, TableLocation table, Dataset latest, VersionLog log) {
    Set<String> needed = usedByBranches(table, latest);
    Set<Long> bases = new TreeSet<>();
    if (!needed.isEmpty()) {
      // Those that stay in any case come first.
      for (long number :
          log.times().keySet().stream().sorted(Comparator.comparing(doomed::contains)).toList()) {
        if (log.with(number, version -> needed.removeAll(contents(table, version))).orElse(false)
            && doomed.contains(number)) {
          bases.add(number);
        }
      }
    }
    return bases;
  }

  private static Set<String> usedByBranches(TableLocation table, Dataset latest) {
    Set<String> used = new HashSet<>();
    try {
      for (Branch branch : latest.branches().list()) {
        try (Dataset head = latest.checkout(Ref.ofBranch(branch.getName()))) {
          for (org.lance.Version listed : head.listVersions()) {
            try (Dataset version = head.checkout(Ref.ofBranch(branch.getName(), listed.getId()))) {
              used.addAll(contents(table, version));
            }
          }
        }
      }
      return used;
    } catch (Exception e) {
      throw LanceException.of("find the files that the branches use, and so to vacuum", table, e);
    }
  }

  /** A name for each data file, deletion file and index. */
  private static Set<String> contents(TableLocation table, Dataset version) {
    Set<String> names = new HashSet<>();
    for (FragmentMetadata fragment : Fragments.of(table, version).values()) {
      fragment.getFiles().forEach(file -> names.add(file.getPath()));
      if (fragment.getDeletionFile() != null) {
        names.add(fragment.getId() + "-" + fragment.getDeletionFile().getId());
      }
    }
    version.getIndexes().forEach(index -> names.add(index.uuid().toString()));
    return names;
  }
}
