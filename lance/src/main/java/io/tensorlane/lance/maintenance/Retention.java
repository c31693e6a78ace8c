package io.tensorlane.lance.maintenance;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.snapshot.Branches;
import io.tensorlane.lance.snapshot.Tags;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * What a vacuum keeps. A version goes only if each limit that is given lets it go.
 *
 * @param replacedBefore the version that was current at this time stays, since a reader from then
 *     may need it
 * @param keepsUnverified whether a young file that no version holds stays, since a running write
 *     may own it
 * @param failsOnTags whether an old version with a tag is an error, or else stays
 */
public record Retention(
    Optional<Instant> replacedBefore,
    Optional<Instant> committedBefore,
    Optional<Long> beforeVersion,
    boolean keepsUnverified,
    boolean failsOnTags) {
  /** The versions to remove, given each one's time. */
  SortedSet<Long> expired(OpenVersion latest, SortedMap<Long, Instant> times) {
    long oldestKept = Math.min(latest.number(), beforeVersion.orElse(Long.MAX_VALUE));
    if (replacedBefore.isPresent()) {
      oldestKept = Math.min(oldestKept, lastBefore(times, replacedBefore.get().plusNanos(1)));
    }
    if (committedBefore.isPresent()) {
      oldestKept = Math.min(oldestKept, lastBefore(times, committedBefore.get()) + 1);
    }
    SortedSet<Long> old = new TreeSet<>(times.headMap(oldestKept).keySet());
    Map<String, Long> tags = Tags.on(latest);
    tags.values().retainAll(old);
    if (failsOnTags && !tags.isEmpty()) {
      throw new UsageException(
          "Nothing was removed from %s, because old versions have the tags %s. Delete those, or leave out error_if_tagged_old_versions."
              .formatted(latest.table(), tags.keySet()));
    }
    old.removeAll(Set.copyOf(tags.values()));
    old.removeAll(Branches.forks(latest));
    return old;
  }

  private static long lastBefore(SortedMap<Long, Instant> times, Instant limit) {
    return times.entrySet().stream()
        .filter(version -> version.getValue().isBefore(limit))
        .mapToLong(Map.Entry::getKey)
        .max()
        .orElse(0);
  }
}
