package io.tensorlane.cli.source;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;

/**
 * The folders in which a path's files lie. Those with names such as {@code day=1} are partitions.
 */
public final class FolderLayout {
  private static final Pattern HIDDEN = Pattern.compile("(?s)\\..*|_[^=]*");

  /** What would not come back from a number. */
  private static final Pattern PADDED_NUMBER = Pattern.compile("(?s)[^=]*=(\\+|-?0)\\d[\\d.]*");

  private final Path base;
  private final Pattern hidden;
  private final List<DataFile> files = new ArrayList<>();
  private final Set<List<String>> folders = new HashSet<>();

  private FolderLayout(Path base, Pattern hidden) {
    this.hidden = hidden;
    this.base = base;
  }

  public static FolderLayout of(DataPath path) throws IOException {
    return of(path, HIDDEN);
  }

  /** With the names that only Spark takes for hidden, such as a camera's _DSC0001.JPG. */
  static FolderLayout withUnderscores(DataPath path) throws IOException {
    return of(path, Pattern.compile("(?s)(\\.|__).*"));
  }

  private static FolderLayout of(DataPath path, Pattern hidden) throws IOException {
    Path base = path.qualified();
    while (!path.exists() && base.toUri().getPath().matches("(?s).*[*?\\[{].*")) {
      base = base.getParent();
    }
    FolderLayout layout = new FolderLayout(base, hidden);
    for (FileStatus root : path.roots()) {
      if (root.getPath().depth() == base.depth()
          || !hidden.matcher(root.getPath().getName()).matches()) {
        layout.add(path.fileSystem(), root);
      }
    }
    return layout;
  }

  /** The different lists of partition columns that the files have. */
  public Set<List<String>> partitionings() {
    return folders.stream()
        .map(
            names ->
                names.stream()
                    .filter(FolderLayout::isPartition)
                    .map(
                        name ->
                            ExternalCatalogUtils.unescapePathName(
                                name.substring(0, name.indexOf('='))))
                    .toList())
        .collect(Collectors.toSet());
  }

  /** The folder below which a glob's partitions count. */
  Path base() {
    return base;
  }

  /** In the order of their paths. */
  public List<DataFile> files() {
    return files.stream().sorted(Comparator.comparing(DataFile::relative)).toList();
  }

  boolean isPartitioned() {
    return names().anyMatch(FolderLayout::isPartition);
  }

  boolean hasPlainFolders() {
    return names().anyMatch(name -> !isPartition(name));
  }

  boolean hasPaddedNumbers() {
    return names().anyMatch(PADDED_NUMBER.asMatchPredicate());
  }

  private Stream<String> names() {
    return folders.stream().flatMap(List::stream);
  }

  private void add(FileSystem store, FileStatus entry) throws IOException {
    if (entry.isDirectory()) {
      for (FileStatus child :
          store.listStatus(entry.getPath(), path -> !hidden.matcher(path.getName()).matches())) {
        add(store, child);
      }
    } else {
      List<String> names = new ArrayList<>();
      for (Path folder = entry.getPath().getParent();
          folder.depth() > base.depth();
          folder = folder.getParent()) {
        names.add(0, folder.getName());
      }
      folders.add(names);
      files.add(new DataFile(entry, names));
    }
  }

  static boolean isPartition(String name) {
    return name.contains("=");
  }
}
