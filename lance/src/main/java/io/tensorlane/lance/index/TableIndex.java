package io.tensorlane.lance.index;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.workaround.SchemaExport;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.index.Index;
import org.lance.index.IndexCriteria;
import org.lance.index.IndexDescription;
import org.lance.index.IndexType;
import org.lance.util.JsonUtils;
import org.roaringbitmap.RoaringBitmap;

/** One index of a version, with its segments. A column may have several, under different names. */
public record TableIndex(OpenVersion version, String name, List<Index> segments) {
  /** In the order of their names. Lance's own bookkeeping passes for indexes too. */
  public static List<TableIndex> all(OpenVersion version) {
    return version.table().call("read the indexes of", version.dataset()::getIndexes).stream()
        .collect(Collectors.groupingBy(Index::name, TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(index -> new TableIndex(version, index.getKey(), index.getValue()))
        .toList();
  }

  /** Without Lance's own bookkeeping, which has no field. */
  public static List<TableIndex> ofColumns(OpenVersion version) {
    return all(version).stream().filter(index -> !index.fieldIds().isEmpty()).toList();
  }

  public static List<String> names(TableHandle table) {
    try (OpenVersion latest = table.openLatest()) {
      return ofColumns(latest).stream().map(TableIndex::name).toList();
    }
  }

  public static Optional<TableIndex> named(OpenVersion version, String name) {
    return all(version).stream().filter(index -> index.name.equals(name)).findAny();
  }

  /** In the table's order, in which Lance takes the first that suits. */
  public static List<TableIndex> on(OpenVersion version, String column) {
    List<Index> segments =
        version.table().call("read the indexes of", version.dataset()::getIndexes);
    List<String> order = segments.stream().map(Index::name).toList();
    return segments.isEmpty()
        ? List.of()
        : ofColumns(version).stream()
            .filter(index -> column.equals(fieldPaths(version).get(index.fieldIds().get(0))))
            .sorted(Comparator.comparingInt(index -> order.indexOf(index.name)))
            .toList();
  }

  /** The one that a search of the column uses. */
  public static Optional<TableIndex> ofVectors(OpenVersion version, String column) {
    return on(version, column).stream().filter(TableIndex::isVector).findFirst();
  }

  /**
   * Each field's path as the SDK's index calls spell it, or each column's real name, by its id.
   * Empty if the SDK cannot give the ids.
   */
  public static Map<Integer, String> fieldPaths(OpenVersion version) {
    return version.cached(
        TableIndex.class,
        () -> {
          Map<Integer, String> paths = new HashMap<>();
          addPaths(SchemaExport.numberedColumns(version).orElse(List.of()), "", paths);
          return paths;
        });
  }

  public IndexType type() {
    return segments.get(0).indexType();
  }

  /** The oldest indexes, which have no details, are all of vectors. */
  public boolean isVector() {
    return type() == IndexType.VECTOR || segments.get(0).indexDetails().isEmpty();
  }

  public List<Integer> fieldIds() {
    return segments.get(0).fields();
  }

  /** The ids of its fragments, some of which may be gone. */
  public Set<Integer> coverage() {
    return segments.stream()
        .flatMap(segment -> segment.fragments().orElse(List.of()).stream())
        .collect(Collectors.toSet());
  }

  /** The ids of its fragments that the version has. */
  public RoaringBitmap liveCoverage() {
    RoaringBitmap ids = new RoaringBitmap();
    coverage().stream().filter(id -> version.fragments().containsKey(id)).forEach(ids::add);
    return ids;
  }

  /** The same, with only these segments. */
  public TableIndex only(List<Index> some) {
    return new TableIndex(version, name, some);
  }

  /** The name of its {@link IndexSpec.Kind}, if it has one. */
  public String typeName() {
    return isVector() ? description().getIndexType() : type().name();
  }

  /** The settings that the table records for it. */
  public Map<String, Object> details() {
    return JsonUtils.fromJson(Objects.requireNonNullElse(description().getDetailsJson(), "{}"));
  }

  /** Whether a vector index holds only estimates of the vectors. */
  public boolean isQuantized() {
    return !description().getIndexType().contains("FLAT");
  }

  public Optional<Metric> metric() {
    // Older writers record it only inside the index.
    return Metric.parse(
        String.valueOf(
            Objects.requireNonNullElseGet(
                details().get("metric_type"),
                () -> String.valueOf(statistics().get("metric_type")))));
  }

  /** What its first segment says of itself. This reads its files. */
  public Map<?, ?> statistics() {
    return version
                    .table()
                    .call("read the indexes of", () -> version.dataset().getIndexStatistics(name))
                    .get("indices")
                instanceof List<?> parts
            && !parts.isEmpty()
            && parts.get(0) instanceof Map<?, ?> part
        ? part
        : Map.of();
  }

  private IndexDescription description() {
    return describe(version, new IndexCriteria.Builder().hasName(name)).get(0);
  }

  private static List<IndexDescription> describe(OpenVersion version, IndexCriteria.Builder which) {
    return version
        .table()
        .call("read the indexes of", () -> version.dataset().describeIndices(which.build()));
  }

  private static void addPaths(List<Field> fields, String parent, Map<Integer, String> paths) {
    for (Field field : fields) {
      String name = field.getName();
      String path = parent + (name.contains(".") && !parent.isEmpty() ? "`" + name + "`" : name);
      FieldIds.of(field).ifPresent(id -> paths.put(id, path));
      addPaths(field.getChildren(), path + ".", paths);
    }
  }
}
