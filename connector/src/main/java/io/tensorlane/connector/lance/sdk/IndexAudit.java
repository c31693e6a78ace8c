package io.tensorlane.connector.lance.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataTypes;
import org.lance.Dataset;
import org.lance.fragment.DataFile;
import org.lance.index.Index;
import org.lance.index.IndexType;

/**
 * Finds out whether an index holds the values that its column has now. Lance does not make sure of
 * that: after a column was updated in place, an index that was being built, or is later extended,
 * keeps the old values. Early writers also lost entries when they compacted.
 *
 * <p>An index names neither its writer nor the files that it was built from. So the connector puts
 * a digest of those files in the id of each index that it builds. For any other index it compares
 * them with those of the version that the index was built from, while that exists.
 */
final class IndexAudit {
  /** From best to worst. */
  enum Verdict {
    SOUND,
    UNKNOWN,
    STALE
  }

  /** Each one is a manifest to read, and an index may have been extended thousands of times. */
  private static final int MAX_VERSIONS = 8;

  /** What a compaction adds if it leaves the indexes to be mapped to its fragments when read. */
  private static final String FRAGMENT_REUSE = "__lance_frag_reuse";

  private final TableLocation table;
  private int versionsLeft = MAX_VERSIONS;

  private IndexAudit(TableLocation table) {
    this.table = table;
  }

  /** The segments are all those of one index. */
  static Verdict of(TableLocation table, Dataset version, List<Index> segments) {
    return new IndexAudit(table).audit(version, segments);
  }

  /** The id for an index that is built anew from all of this version's rows. */
  static UUID newId(Dataset version, int field) {
    Map<Integer, String> files = files(version, List.of(field));
    return id(UUID.randomUUID().getMostSignificantBits(), files.keySet(), files);
  }

  /**
   * Whether a filter gives the same rows with this index. The other kinds lose rows after deletions
   * or compactions, depending on a writer that cannot be told, and all do with stable row ids.
   */
  static boolean canFilter(
      TableLocation table, Dataset version, Field column, List<Index> segments) {
    // Lance caches a BITMAP's entry under the first ten bytes of a binary value.
    boolean ofBinary = SparkSchemas.typeOf(column).equals(DataTypes.BinaryType);
    return !version.hasStableRowIds()
        && segments.stream()
            .map(Index::indexType)
            .allMatch(type -> type == IndexType.BTREE || (type == IndexType.BITMAP && !ofBinary))
        && of(table, version, segments) == Verdict.SOUND;
  }

  /**
   * Whether a search may use this vector index. One whose past is unknown passes, since a search
   * takes the true distances from the table, unless the table moves rows under their old ids.
   */
  static boolean canSearch(TableLocation table, Dataset version, List<Index> segments) {
    boolean stable = version.hasStableRowIds();
    return switch (of(table, version, segments)) {
      case SOUND ->
          !stable || version.getVersion().getManifestSummary().getTotalDeletionFiles() == 0;
      case UNKNOWN -> !stable && !version.listIndexes().contains(FRAGMENT_REUSE);
      case STALE -> false;
    };
  }

  /** It may include fragments that are gone. */
  static Set<Integer> coverage(List<Index> segments) {
    return segments.stream()
        .flatMap(segment -> segment.fragments().orElse(List.of()).stream())
        .collect(toSet());
  }

  private Verdict audit(Dataset version, List<Index> segments) {
    // Writers have given the time since they stopped losing the nulls of a BITMAP.
    if (!Snapshot.canListFragments(version)
        || segments.stream()
            .anyMatch(segment -> segment.fragments().isEmpty() || segment.createdAt().isEmpty())) {
      return Verdict.UNKNOWN;
    }
    Map<Integer, String> now = files(version, segments.get(0).fields());
    if (isBuiltFrom(segments, now)) {
      return Verdict.SOUND;
    }
    Verdict verdict = Verdict.SOUND;
    for (Map.Entry<Long, List<Index>> built :
        segments.stream().collect(groupingBy(Index::datasetVersion)).entrySet()) {
      boolean readable = built.getKey() < version.version() && versionsLeft-- > 0;
      try (Dataset source =
          readable ? Datasets.checkOut(table, version, built.getKey()).orElse(null) : null) {
        verdict =
            worse(
                verdict,
                source == null || !Snapshot.canListFragments(source)
                    ? Verdict.UNKNOWN
                    : compare(source, built.getValue(), coverage(segments), now));
      }
    }
    return verdict;
  }

  /** Judges the segments that were built from one version. All segments cover the fragments. */
  private Verdict compare(
      Dataset source, List<Index> built, Set<Integer> covered, Map<Integer, String> now) {
    Index any = built.get(0);
    Map<Integer, String> then = files(source, any.fields());
    if (then.entrySet().stream()
        .anyMatch(old -> !old.getValue().equals(now.getOrDefault(old.getKey(), old.getValue())))) {
      return Verdict.STALE;
    }
    // Otherwise a compaction has mapped its entries to other fragments.
    boolean unmoved =
        covered.containsAll(then.keySet())
            && coverage(built).stream().filter(now::containsKey).allMatch(then::containsKey);
    Verdict own = unmoved ? Verdict.SOUND : Verdict.UNKNOWN;
    // It may hold the entries of the index whose place it took.
    List<Index> earlier =
        source.getIndexes().stream()
            .filter(index -> index.name().equals(any.name()) && index.fields().equals(any.fields()))
            .toList();
    return earlier.isEmpty() || isBuiltFrom(built, then) ? own : worse(own, audit(source, earlier));
  }

  private static boolean isBuiltFrom(List<Index> segments, Map<Integer, String> files) {
    UUID given = segments.get(0).uuid();
    return segments.size() == 1
        && given.equals(id(given.getMostSignificantBits(), coverage(segments), files));
  }

  /** Stored tables hold these ids, so the digest may not change. */
  private static UUID id(long random, Collection<Integer> fragments, Map<Integer, String> files) {
    String text =
        fragments.stream()
            .sorted()
            .map(fragment -> fragment + " " + files.get(fragment))
            .collect(joining("\n", "tensorlane.index " + random + "\n", ""));
    return new UUID(random, UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits());
  }

  /** The names of the files that hold the fields, by fragment. */
  private static Map<Integer, String> files(Dataset version, List<Integer> fields) {
    Map<Integer, String> files = new TreeMap<>();
    version
        .getFragments()
        .forEach(
            fragment ->
                files.put(
                    fragment.getId(),
                    fragment.metadata().getFiles().stream()
                        .filter(file -> IntStream.of(file.getFields()).anyMatch(fields::contains))
                        .map(DataFile::getPath)
                        .collect(joining(" "))));
    return files;
  }

  private static Verdict worse(Verdict one, Verdict other) {
    return one.compareTo(other) > 0 ? one : other;
  }
}
