package io.tensorlane.lance.index;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.storage.TableFolder;
import java.io.IOException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.lance.FragmentMetadata;
import org.lance.index.Index;

/**
 * What a listing shows of an index.
 *
 * @param bytes empty on a store that only Lance reaches
 */
public record IndexSummary(
    String name,
    List<String> fields,
    String type,
    long indexedFragments,
    long indexedRows,
    long unindexedFragments,
    long unindexedRows,
    int segments,
    Optional<Long> bytes) {

  public static List<IndexSummary> of(TableHandle table) {
    try (OpenVersion latest = table.openLatest()) {
      return TableIndex.ofColumns(latest).stream().map(IndexSummary::of).toList();
    }
  }

  private static IndexSummary of(TableIndex index) {
    OpenVersion version = index.version();
    Set<Integer> covered = index.coverage();
    Map<Boolean, LongSummaryStatistics> rows =
        version.fragments().values().stream()
            .collect(
                Collectors.partitioningBy(
                    fragment -> covered.contains(fragment.getId()),
                    Collectors.summarizingLong(FragmentMetadata::getNumRows)));
    LongSummaryStatistics indexed = requireNonNull(rows.get(true));
    LongSummaryStatistics others = requireNonNull(rows.get(false));
    Map<Integer, String> paths = TableIndex.fieldPaths(version);
    return new IndexSummary(
        index.name(),
        index.fieldIds().stream().map(id -> paths.getOrDefault(id, "field " + id)).toList(),
        index.typeName(),
        indexed.getCount(),
        indexed.getSum(),
        others.getCount(),
        others.getSum(),
        index.segments().size(),
        version.table().folder().map(any -> version.table().call("list", () -> bytesOf(index))));
  }

  private static long bytesOf(TableIndex index) throws IOException {
    long bytes = 0;
    for (Index segment : index.segments()) {
      TableFolder folder =
          IndexFiles.holderOf(index.version().table(), segment.uuid()).folder().orElseThrow();
      bytes +=
          folder.files(IndexFiles.folderOf(segment.uuid())).stream()
              .mapToLong(TableFolder.Entry::bytes)
              .sum();
    }
    return bytes;
  }
}
