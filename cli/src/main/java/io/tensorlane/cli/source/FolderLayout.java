package io.tensorlane.cli.source;

import java.io.IOException;
import java.util.ArrayList;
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
  private final Set<List<String>> folders = new HashSet<>();

  private FolderLayout(Path base) {
    this.base = base;
  }

  public static FolderLayout of(DataPath path) throws IOException {
    Path base = path.qualified();
    while (!path.exists() && base.toUri().getPath().matches("(?s).*[*?\\[{].*")) {
      base = base.getParent();
    }
    FolderLayout layout = new FolderLayout(base);
    for (FileStatus root : path.roots()) {
      if (root.getPath().depth() == base.depth()
          || !HIDDEN.matcher(root.getPath().getName()).matches()) {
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

  private void add(FileSystem files, FileStatus entry) throws IOException {
    if (entry.isDirectory()) {
      for (FileStatus child :
          files.listStatus(entry.getPath(), path -> !HIDDEN.matcher(path.getName()).matches())) {
        add(files, child);
      }
    } else {
      List<String> names = new ArrayList<>();
      for (Path folder = entry.getPath().getParent();
          folder.depth() > base.depth();
          folder = folder.getParent()) {
        names.add(0, folder.getName());
      }
      folders.add(names);
    }
  }

  private static boolean isPartition(String name) {
    return name.contains("=");
  }
}
