package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.lance.Dataset;

/** The names that a table gives to versions. */
public final class VersionTags {
  /** A tag becomes a file's name. {@code VERSION AS OF} would take a number for a version. */
  private static final Pattern NAME =
      Pattern.compile("(?!-?\\d+$)(?!.*\\.\\.)(?!.*\\.(lock)?$)[\\w-][\\w.-]{0,199}");

  private VersionTags() {}

  public static SortedMap<String, Long> list(TableLocation table) {
    SortedMap<String, Long> tags = new TreeMap<>();
    use(
        table,
        "list the tags of",
        all ->
            all.list().stream()
                .filter(tag -> tag.getBranch().isEmpty())
                .forEach(tag -> tags.put(tag.getName(), tag.getVersion())));
    return tags;
  }

  public static void create(TableVersion version, String name) {
    if (!NAME.matcher(name).matches()) {
      throw new UsageException(
          "A tag cannot be named '%s'. Use letters, digits, _, - and single inner dots, and not digits alone."
              .formatted(name));
    }
    Long taken = list(version.location()).get(name);
    if (taken != null) {
      throw new UsageException(
          "The Lance table %s has the tag '%s' already, on version %d. Delete it first."
              .formatted(version.location(), name, taken));
    }
    use(version.location(), "tag", tags -> tags.create(name, version.number()));
  }

  /** Gives the version that it named. */
  public static long delete(TableLocation table, String name) {
    SortedMap<String, Long> known = list(table);
    Long version = known.get(name);
    if (version == null) {
      throw new UsageException(
          "The Lance table %s has no tag '%s'. It has %s.".formatted(table, name, known.keySet()));
    }
    use(table, "delete a tag of", tags -> tags.delete(name));
    return version;
  }

  private static void use(TableLocation table, String action, Consumer<Dataset.Tags> work) {
    try (Dataset latest = Datasets.requireLatest(table)) {
      try {
        work.accept(latest.tags());
      } catch (Exception e) {
        throw LanceException.of(action, table, e);
      }
    }
  }
}
