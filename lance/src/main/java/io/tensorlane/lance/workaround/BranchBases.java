package io.tensorlane.lance.workaround;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.snapshot.Branches;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * The SDK's cleanup overlooks a branch that Lance 0.38 made, and removes the files that it uses. A
 * tag is the only way to have it spare the version at which the branch starts.
 */
public final class BranchBases {
  private BranchBases() {}

  /** Runs a call in which the SDK may clean up. */
  public static <T> T sparing(OpenVersion latest, Supplier<T> cleanup) {
    List<String> pins = new ArrayList<>();
    try {
      for (long fork : Branches.forks(latest)) {
        latest
            .at(fork, OpenVersion::version)
            .ifPresent(
                base -> {
                  String pin = "tensorlane-vacuum-" + UUID.randomUUID();
                  latest.dataset().tags().create(pin, Branches.inSdk(base));
                  pins.add(pin);
                });
      }
      return cleanup.get();
    } finally {
      pins.forEach(latest.dataset().tags()::delete);
    }
  }

  /** Runs a call that commits by itself, and then cleans up if the table's settings say so. */
  public static void sparingInAutoCleanup(OpenVersion latest, Runnable commit) {
    if (latest.dataset().getConfig().containsKey("lance.auto_cleanup.interval")) {
      sparing(
          latest,
          () -> {
            commit.run();
            return true;
          });
    } else {
      commit.run();
    }
  }
}
