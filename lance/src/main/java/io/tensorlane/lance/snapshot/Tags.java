package io.tensorlane.lance.snapshot;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.lance.Tag;

/** The names that a table gives to versions. All its branches share them. */
public record Tags(TableHandle table) {
  /** A tag becomes a file's name. {@code VERSION AS OF} would take a number for a version. */
  private static final Pattern NAME =
      Pattern.compile("(?!-?\\d+$)(?!.*\\.\\.)(?!.*\\.(lock)?$)[\\w-][\\w.-]{0,199}");

  /** Older clients record no times. */
  public record Entry(
      String name,
      String branch,
      long version,
      Optional<Instant> createdAt,
      Optional<Instant> updatedAt,
      int manifestBytes) {}

  /** Of every branch, by their names. */
  public List<Entry> list() {
    try (OpenVersion latest = table.openLatest()) {
      return all(latest);
    }
  }

  public boolean has(String name) {
    return list().stream().anyMatch(tag -> tag.name.equals(name));
  }

  /** Empty if there is no table. Throws if that has no such tag. */
  public Optional<Entry> find(String name) {
    try (OpenVersion latest = table.openIfExists().orElse(null)) {
      return Optional.ofNullable(latest).map(open -> require(open, name));
    }
  }

  public void create(String name, TableVersion version) {
    if (!NAME.matcher(name).matches()) {
      throw new UsageException(
          "A tag cannot be named '%s'. Use letters, digits, _, - and single inner dots, and not digits alone."
              .formatted(name));
    }
    try (OpenVersion latest = table.openLatest()) {
      for (Entry taken : all(latest)) {
        if (taken.name.equals(name)) {
          throw new UsageException(
              "The Lance table %s has the tag '%s' already, on version %d. Delete it first."
                  .formatted(table.on(taken.branch), name, taken.version));
        }
      }
      table.run("tag", () -> latest.dataset().tags().create(name, Branches.inSdk(version)));
    }
  }

  /** Gives the version that it named. */
  public long delete(String name) {
    try (OpenVersion latest = table.openLatest()) {
      long version = require(latest, name).version;
      table.run("delete a tag of", () -> latest.dataset().tags().delete(name));
      return version;
    }
  }

  /** Those on the open branch, with their versions. */
  public static SortedMap<String, Long> on(OpenVersion latest) {
    SortedMap<String, Long> tags = new TreeMap<>();
    all(latest).stream()
        .filter(tag -> tag.branch.equals(latest.table().branch()))
        .forEach(tag -> tags.put(tag.name, tag.version));
    return tags;
  }

  static List<Entry> all(OpenVersion latest) {
    return latest.table().call("list the tags of", latest.dataset().tags()::list).stream()
        .map(Tags::entryOf)
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  private Entry require(OpenVersion latest, String name) {
    List<Entry> known = all(latest);
    return known.stream()
        .filter(tag -> tag.name.equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new UsageException(
                    "The Lance table %s has no tag '%s'. It has %s."
                        .formatted(table, name, known.stream().map(Entry::name).toList())));
  }

  private static Entry entryOf(Tag tag) {
    return new Entry(
        tag.getName(),
        tag.getBranch().orElse(TableHandle.MAIN),
        tag.getVersion(),
        tag.getCreatedAt(),
        tag.getUpdatedAt(),
        tag.getManifestSize());
  }
}
