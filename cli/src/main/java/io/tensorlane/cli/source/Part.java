package io.tensorlane.cli.source;

import io.tensorlane.format.UsageException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.spark.sql.execution.datasources.DataSource;

/**
 * The files of one split.
 *
 * @param split empty if the source has none, or if its data source tells them
 * @param paths what Spark loads: the files, or the path that the user gave
 * @param options those that Spark needs for these paths
 */
record Part(String split, List<DataFile> files, List<String> paths, Map<String, String> options) {
  static final String RECURSIVE = "recursiveFileLookup";

  static Part of(String split, List<DataFile> files) {
    Map<String, String> options = new HashMap<>(Map.of(DataSource.GLOB_PATHS_KEY(), "false"));
    Set<String> bases =
        files.stream().map(file -> file.partitionsBase().toString()).collect(Collectors.toSet());
    boolean partitioned =
        files.stream()
            .anyMatch(file -> file.folders().stream().anyMatch(FolderLayout::isPartition));
    if (partitioned && bases.size() > 1) {
      throw new UsageException(
          "The partitions, such as day=1, lie in several folders: %s. Give each by itself."
              .formatted(new TreeSet<>(bases)));
    }
    options.put(
        partitioned ? "basePath" : RECURSIVE, partitioned ? bases.iterator().next() : "true");
    return new Part(
        split, files, files.stream().map(file -> file.path().toString()).toList(), options);
  }
}
