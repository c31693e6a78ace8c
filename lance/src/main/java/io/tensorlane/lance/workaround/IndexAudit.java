package io.tensorlane.lance.workaround;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.snapshot.SharedVersions;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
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
 * a digest of those files in the id of each segment that it builds. For any other index it compares
 * them with those of the version that the index was built from, while that exists.
 */
public final class IndexAudit {
  /** From best to worst. */
  public enum Verdict {
    SOUND,
    UNKNOWN,
    STALE
  }

  /** Each one is a manifest to read, and an index may have been extended thousands of times. */
  private static final int MAX_VERSIONS = 8;

  /** What a compaction adds if it leaves the indexes to be mapped to its fragments when read. */
  private static final String FRAGMENT_REUSE = "__lance_frag_reuse";

  private int versionsLeft = MAX_VERSIONS;

  private IndexAudit() {}

  public static Verdict of(TableIndex index) {
    return new IndexAudit().audit(index);
  }

  /** The id for a segment that is built from these fragments, if their files can be told. */
  public static UUID newId(OpenVersion version, String column, Collection<Integer> fragments) {
    UUID random = UUID.randomUUID();
    return TableIndex.fieldPaths(version).entrySet().stream()
        .filter(field -> field.getValue().equals(column) && version.listsFragments())
        .map(field -> files(version, List.of(field.getKey())))
        .map(files -> id(random.getMostSignificantBits(), fragments, files))
        .findAny()
        .orElse(random);
  }

  /** The segments that the connector has built from the very files that the version has. */
  public static List<Index> own(TableIndex index) {
    return index.version().listsFragments()
        ? index.segments().stream()
            .filter(segment -> isBuiltFrom(segment, files(index.version(), index.fieldIds())))
            .toList()
        : List.of();
  }

  /** The segments that are known to hold the values that their fragments have now. */
  public static List<Index> sound(TableIndex index) {
    return !mayHaveMovedRows(index.version().dataset()) && of(index) == Verdict.SOUND
        ? index.segments()
        : own(index);
  }

  /**
   * The segments of a vector index that a search may use. Those whose past is unknown pass, since a
   * search takes the true distances from the table, unless the table moves rows under their old
   * ids.
   */
  public static List<Index> searchable(TableIndex index) {
    Dataset dataset = index.version().dataset();
    return index.version().listsFragments()
            && of(index) == Verdict.UNKNOWN
            && !dataset.hasStableRowIds()
            && !dataset.listIndexes().contains(FRAGMENT_REUSE)
        ? index.segments()
        : sound(index);
  }

  /**
   * Whether a filter on these columns has an index to use, and none that could change its rows.
   * Lance uses all of a filter's indexes or none.
   */
  public static boolean canFilter(TableVersion version, Set<String> columns) {
    List<Boolean> verdicts =
        columns.stream()
            .flatMap(
                column ->
                    SharedVersions.cached(
                        version, List.of(IndexAudit.class, column), open -> judge(open, column))
                        .stream())
            .toList();
    return !verdicts.isEmpty() && !verdicts.contains(false);
  }

  /**
   * An updated row keeps its stable id, under which an index has its old value. The connector's
   * searches drop a row that has left a segment's fragments, and its refresh keeps no old text.
   */
  private static boolean mayHaveMovedRows(Dataset dataset) {
    return dataset.hasStableRowIds()
        && dataset.getVersion().getManifestSummary().getTotalDeletionFiles() > 0;
  }

  /** For each index that could answer a filter on the column, whether it does so rightly. */
  private static List<Boolean> judge(OpenVersion version, String column) {
    List<Index> all = version.dataset().getIndexes();
    // Lance cannot describe the indexes of early writers.
    if (all.isEmpty() || all.stream().anyMatch(index -> index.indexDetails().isEmpty())) {
      return List.of();
    }
    return TableIndex.on(version, column).stream()
        // These answer only functions that no translated filter calls.
        .filter(index -> index.type() != IndexType.INVERTED && index.type() != IndexType.NGRAM)
        .map(
            index ->
                isRightKind(index, version.schema().findField(column))
                    && of(index) == Verdict.SOUND)
        .toList();
  }

  /**
   * The other kinds lose rows after deletions or compactions, depending on a writer that cannot be
   * told, and all do with stable row ids. A BITMAP is wrong for some ranges of floats, and caches a
   * binary value under its first ten bytes.
   */
  private static boolean isRightKind(TableIndex index, Field column) {
    boolean binary = SparkSchemas.typeOf(column).equals(DataTypes.BinaryType);
    return !index.version().dataset().hasStableRowIds()
        && !(column.getType() instanceof ArrowType.FloatingPoint)
        && index.segments().stream()
            .map(Index::indexType)
            .allMatch(type -> type == IndexType.BTREE || (type == IndexType.BITMAP && !binary));
  }

  private Verdict audit(TableIndex index) {
    OpenVersion version = index.version();
    // Writers have given the time since they stopped losing the nulls of a BITMAP.
    if (!version.listsFragments()
        || index.segments().stream()
            .anyMatch(segment -> segment.fragments().isEmpty() || segment.createdAt().isEmpty())) {
      return Verdict.UNKNOWN;
    }
    Map<Integer, String> now = files(version, index.fieldIds());
    Verdict verdict = Verdict.SOUND;
    for (Map.Entry<Long, List<Index>> built :
        index.segments().stream()
            .filter(segment -> !isBuiltFrom(segment, now))
            .collect(groupingBy(Index::datasetVersion))
            .entrySet()) {
      Optional<Verdict> own =
          built.getKey() < version.number() && versionsLeft-- > 0
              ? version.at(
                  built.getKey(),
                  source ->
                      compare(
                          new TableIndex(source, index.name(), built.getValue()),
                          index.coverage(),
                          now))
              : Optional.empty();
      verdict = worse(verdict, own.orElse(Verdict.UNKNOWN));
    }
    return verdict;
  }

  /**
   * Judges some segments by the version that they were built from. All segments cover the
   * fragments.
   */
  private Verdict compare(TableIndex built, Set<Integer> covered, Map<Integer, String> now) {
    if (!built.version().listsFragments()) {
      return Verdict.UNKNOWN;
    }
    Map<Integer, String> then = files(built.version(), built.fieldIds());
    if (then.entrySet().stream()
        .anyMatch(old -> !old.getValue().equals(now.getOrDefault(old.getKey(), old.getValue())))) {
      return Verdict.STALE;
    }
    // Otherwise a compaction has mapped its entries to other fragments.
    boolean unmoved =
        covered.containsAll(then.keySet())
            && built.coverage().stream().filter(now::containsKey).allMatch(then::containsKey);
    Verdict own = unmoved ? Verdict.SOUND : Verdict.UNKNOWN;
    // It may hold the entries of the index whose place it took.
    return TableIndex.named(built.version(), built.name())
        .filter(earlier -> earlier.fieldIds().equals(built.fieldIds()))
        .filter(any -> !built.segments().stream().allMatch(segment -> isBuiltFrom(segment, then)))
        .map(earlier -> worse(own, audit(earlier)))
        .orElse(own);
  }

  private static boolean isBuiltFrom(Index segment, Map<Integer, String> files) {
    UUID given = segment.uuid();
    return given.equals(
        id(given.getMostSignificantBits(), segment.fragments().orElse(List.of()), files));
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
  private static Map<Integer, String> files(OpenVersion version, List<Integer> fields) {
    return version.cached(List.of(IndexAudit.class, fields), () -> findFiles(version, fields));
  }

  private static Map<Integer, String> findFiles(OpenVersion version, List<Integer> fields) {
    Map<Integer, String> files = new TreeMap<>();
    version
        .fragments()
        .forEach(
            (id, fragment) ->
                files.put(
                    id,
                    fragment.getFiles().stream()
                        .filter(file -> IntStream.of(file.getFields()).anyMatch(fields::contains))
                        .map(DataFile::getPath)
                        .collect(joining(" "))));
    return files;
  }

  private static Verdict worse(Verdict one, Verdict other) {
    return one.compareTo(other) > 0 ? one : other;
  }
}
