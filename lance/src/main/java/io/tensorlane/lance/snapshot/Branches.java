package io.tensorlane.lance.snapshot;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.catalog.CatalogEntry;
import io.tensorlane.lance.storage.TableFolder;
import io.tensorlane.lance.workaround.InheritedIndexes;
import io.tensorlane.lance.workaround.WriterFeatures;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lance.Branch;

/**
 * A table's branches. Each is a table of its own in a subfolder, which refers to its parent's
 * files.
 */
public record Branches(TableHandle main) {
  /** A name becomes a path. */
  private static final Pattern NAME =
      Pattern.compile("(?!.*\\.\\.)(?!.*\\.lock$)(?=.{1,200}$)[\\w-][\\w.-]*(/[\\w-][\\w.-]*)*");

  private static final String FOLDER = "tree/";

  public record Entry(
      String name, String parent, long parentVersion, Instant createdAt, int manifestBytes) {}

  public static String folderOf(String branch) {
    return FOLDER + branch;
  }

  /** The branch whose folder a path names. The function resolves the path of its table. */
  public static Optional<TableHandle> atPath(String path, Function<String, TableHandle> tables) {
    int start = path.lastIndexOf("/" + FOLDER);
    String name =
        path.substring(Math.min(path.length(), start + 1 + FOLDER.length())).replaceAll("/+$", "");
    return start <= 0 || !NAME.matcher(name).matches()
        ? Optional.empty()
        : Optional.of(tables.apply(path.substring(0, start)))
            .filter(
                table ->
                    table.has(
                        "_refs/branches/" + name.replace("/", "%2F") + ".json",
                        TableFolder.Kind.FILE))
            .map(table -> table.on(name));
  }

  /** By their names, without main. */
  public List<Entry> list() {
    try (OpenVersion latest = main.openLatest()) {
      return list(latest);
    }
  }

  /** Those of the whole table, whichever branch is open. */
  public static List<Entry> list(OpenVersion version) {
    return version.table().call("list the branches of", version.dataset().branches()::list).stream()
        .map(Branches::entryOf)
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  /** The versions of an open branch at which others start. Those use its files. */
  public static Set<Long> forks(OpenVersion version) {
    return list(version).stream()
        .filter(child -> child.parent.equals(version.table().branch()))
        .map(Entry::parentVersion)
        .collect(Collectors.toSet());
  }

  /** Throws a {@link UsageException} unless there is such a branch. */
  public TableHandle require(String name) {
    if (!name.equals(TableHandle.MAIN) && !has(name)) {
      throw unknown(name);
    }
    requireUnmanaged(name);
    return main.on(name);
  }

  public boolean has(String name) {
    return list().stream().anyMatch(branch -> branch.name.equals(name));
  }

  public UsageException unknown(String name) {
    return new UsageException(
        "The Lance table %s has no branch '%s'. It has %s."
            .formatted(
                main,
                name,
                Stream.concat(Stream.of(TableHandle.MAIN), list().stream().map(Entry::name))
                    .toList()));
  }

  /** Its parent, that one's parent and so on, up to main. */
  public List<TableHandle> ancestors(String name) {
    Map<String, String> parents =
        name.equals(TableHandle.MAIN)
            ? Map.of()
            : list().stream().collect(Collectors.toMap(Entry::name, Entry::parent));
    return Stream.iterate(parents.get(name), Objects::nonNull, parents::get)
        .limit(parents.size())
        .map(main::on)
        .toList();
  }

  /** Starts a branch at a version of another. It copies no data. */
  public void create(String name, TableVersion start) {
    if (!NAME.matcher(name).matches() || name.equals(TableHandle.MAIN)) {
      throw new UsageException(
          "A branch cannot be named '%s'. Use letters, digits, _, - and single inner dots and slashes, and not main."
              .formatted(name));
    }
    requireUnmanaged(name);
    main.location().requireWritable();
    overlapping(name)
        .ifPresent(
            other -> {
              throw new UsageException(
                  other.equals(name)
                      ? "The Lance table %s has the branch '%s' already.".formatted(main, name)
                      : "The branch '%s' of %s would share a folder with the branch '%s'. Use another name."
                          .formatted(name, main, other));
            });
    if (main.on(name).exists()) {
      throw new UsageException(
          "The branch '%s' of %s is being created or dropped, or a job that did so was killed. In that case, run DROP BRANCH IF EXISTS."
              .formatted(name, main));
    }
    // The SDK takes the version from the open branch, whatever the reference says.
    try (OpenVersion source = start.openToBranch()) {
      WriterFeatures.requireKnown(source);
      InheritedIndexes.copyInto(source);
      org.lance.Ref ref = inSdk(start);
      Map<String, String> storage = source.storageOptions();
      main.run(
          "create a branch of",
          () ->
              (storage.isEmpty()
                      ? source.dataset().createBranch(name, ref)
                      : source.dataset().createBranch(name, ref, storage))
                  .close());
    }
  }

  /** Removes a branch and its own files, or else what a killed job has left of one. */
  public void drop(String name) {
    if (name.equals(TableHandle.MAIN)) {
      throw new UsageException("The branch main cannot be dropped. Drop the table instead.");
    }
    try (OpenVersion latest = main.openLatest()) {
      List<Entry> all = list(latest);
      List<String> users =
          Stream.concat(
                  all.stream()
                      .filter(child -> child.parent.equals(name))
                      .map(child -> "the branch '%s'".formatted(child.name)),
                  Tags.all(latest).stream()
                      .filter(tag -> tag.branch().equals(name))
                      .map(tag -> "the tag '%s'".formatted(tag.name())))
              .toList();
      if (!users.isEmpty()) {
        throw new UsageException(
            "The branch '%s' of %s cannot be dropped before %s."
                .formatted(name, main, String.join(" and ", users)));
      } else if (all.stream().anyMatch(branch -> branch.name.equals(name))) {
        main.run("drop a branch of", () -> latest.dataset().branches().delete(name));
      }
    }
    if (NAME.matcher(name).matches() && overlapping(name).isEmpty() && main.folder().isPresent()) {
      main.run("drop a branch of", () -> main.folder().get().deleteTree(folderOf(name)));
    }
  }

  public static org.lance.Ref inSdk(TableVersion version) {
    return version.table().isMain()
        ? org.lance.Ref.ofMain(version.number())
        : org.lance.Ref.ofBranch(version.table().branch(), version.number());
  }

  private Optional<String> overlapping(String name) {
    return list().stream()
        .map(Entry::name)
        .filter(other -> (other + "/").startsWith(name + "/") || name.startsWith(other + "/"))
        .findAny();
  }

  /** The SDK would give the catalog a branch's versions as main's. */
  private void requireUnmanaged(String name) {
    CatalogEntry entry = main.entry();
    if (!name.equals(TableHandle.MAIN) && entry != null && entry.managed()) {
      throw new UsageException(
          "The branch '%s' cannot be used, because the catalog of %s keeps its versions, and knows only main."
              .formatted(name, main));
    }
  }

  private static Entry entryOf(Branch branch) {
    return new Entry(
        branch.getName(),
        branch.getParentBranch().orElse(TableHandle.MAIN),
        branch.getParentVersion(),
        Instant.ofEpochSecond(branch.getCreateAt()),
        branch.getManifestSize());
  }
}
