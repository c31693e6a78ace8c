package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.read.GivenVersion;
import io.tensorlane.connector.lance.write.PartitionFinder;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.index.IndexSummary;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.PartitionField;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.snapshot.Tags;
import io.tensorlane.lance.snapshot.VersionLog;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The actions that only read. */
final class Listings {
  static final Option<Integer> LIMIT = Option.integer("limit", 1, Integer.MAX_VALUE);

  private Listings() {}

  static List<Row> history(Maintenance call) {
    Map<Long, List<String>> tags =
        call.table().tags().list().stream()
            .filter(tag -> tag.branch().equals(call.table().branch()))
            .collect(
                Collectors.groupingBy(
                    Tags.Entry::version,
                    Collectors.mapping(Tags.Entry::name, Collectors.toList())));
    return new VersionLog(call.table())
        .newest(LIMIT.find(call.arguments()).orElse(Integer.MAX_VALUE)).stream()
            .map(
                entry ->
                    RowFactory.create(
                        entry.version(),
                        entry.committedAt(),
                        entry.operation().name(),
                        entry.rows().orElse(null),
                        entry.fragments(),
                        tags.getOrDefault(entry.version(), List.of()).toArray(String[]::new),
                        ScalaCollections.toScalaMap(entry.metrics())))
            .toList();
  }

  static List<Row> detail(Maintenance call) {
    try (OpenVersion latest = call.table().openLatest()) {
      FragmentSize all = FragmentSize.ofAll(latest);
      Map<String, String> properties = TableProperties.of(latest.schema());
      return Report.row(
          "lance",
          call.table().toString(),
          call.table().branch(),
          latest.number(),
          latest.version().committedAt(),
          Partitioning.of(latest.schema().getFields()).fields().stream()
              .map(PartitionField::toString)
              .toArray(String[]::new),
          Snapshot.of(latest).rows(),
          FragmentSize.count(latest),
          latest.listsFragments() ? (Object) latest.dataFiles().count() : null,
          all.bytes(),
          TableLayout.formatOf(latest).map(FormatVersion::toString).orElse(null),
          properties.remove(TableCatalog.PROP_COMMENT),
          ScalaCollections.toScalaMap(properties));
    }
  }

  static List<Row> tags(Maintenance call) {
    return call.table().tags().list().stream()
        .map(
            tag ->
                RowFactory.create(
                    tag.name(),
                    unlessMain(tag.branch()),
                    tag.version(),
                    tag.createdAt().map(Instant::getEpochSecond).orElse(null),
                    tag.updatedAt().map(Instant::getEpochSecond).orElse(null),
                    tag.manifestBytes()))
        .toList();
  }

  static List<Row> branches(Maintenance call) {
    return call.table().branches().list().stream()
        .map(
            branch ->
                RowFactory.create(
                    branch.name(),
                    unlessMain(branch.parent()),
                    branch.parentVersion(),
                    branch.createdAt().getEpochSecond(),
                    branch.manifestBytes()))
        .toList();
  }

  static List<Row> indexes(Maintenance call) {
    return IndexSummary.of(call.table()).stream().map(Listings::describe).toList();
  }

  /** Only the fragments that are in no one partition are read, unless there is a condition. */
  static List<Row> partitions(Maintenance call) {
    Snapshot table = call.table().latest();
    Partitioning partitioning = Partitioning.of(table.fields());
    if (partitioning.isEmpty()) {
      throw new UsageException("The Lance table %s has no partitions.".formatted(call.table()));
    }
    Optional<String> condition = Compaction.WHERE.find(call.arguments());
    Map<Integer, Partition> known = condition.isPresent() ? Map.of() : PartitionMarks.of(table);
    Dataset<Row> others =
        GivenVersion.read(
            call.spark(),
            table.only(
                table.fragments().orElseThrow().stream()
                    .filter(fragment -> !known.containsKey(fragment.id()))
                    .toList()));
    for (PartitionField field : partitioning.fields()) {
      // A condition may use the names that the listing shows.
      if (Names.indexOf(List.of(others.columns()), field.name(), false) < 0) {
        others = others.withColumn(field.name(), functions.expr(field.periodInSql()));
      }
    }
    Dataset<Row> rows =
        condition
            .map(others::where)
            .orElse(others)
            .select(
                partitioning.fields().stream()
                    .map(field -> functions.col(QuotingUtils.quoteIdentifier(field.column())))
                    .toArray(Column[]::new));
    StructType columns = rows.schema();
    List<String[]> found =
        rows.queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                some -> {
                  PartitionFinder finder =
                      new PartitionFinder(partitioning, columns, /* caseSensitive= */ true);
                  Set<Partition> partitions = new HashSet<>();
                  some.forEachRemaining(row -> partitions.add(finder.of(row)));
                  return partitions.stream()
                      .map(partition -> partition.parts().toArray(String[]::new))
                      .iterator();
                })
            .collect();
    String zone = call.spark().sessionState().conf().sessionLocalTimeZone();
    return Stream.concat(known.values().stream(), found.stream().map(Partition::of))
        .distinct()
        .map(
            partition ->
                IntStream.range(0, columns.size())
                    .mapToObj(
                        i -> describe(partitioning.fields().get(i), partition.parts().get(i), zone))
                    .collect(Collectors.joining("/")))
        .sorted()
        .map(RowFactory::create)
        .toList();
  }

  /** As Spark shows the partitions of its other tables. */
  private static String describe(PartitionField field, @Nullable String part, String zone) {
    Object first = field.boundsOf(part).min();
    String value =
        first == null
            ? "null"
            : field.transform() == PartitionField.Transform.IDENTITY
                ? new Cast(
                        new Literal(first, field.type()),
                        DataTypes.StringType,
                        scala.Option.apply(zone),
                        EvalMode.LEGACY())
                    .eval(InternalRow.empty())
                    .toString()
                : field.nameOfPeriod(((Number) first).longValue());
    return ExternalCatalogUtils.escapePathName(field.name())
        + "="
        + ExternalCatalogUtils.escapePathName(value);
  }

  private static Row describe(IndexSummary index) {
    long rows = index.indexedRows() + index.unindexedRows();
    return RowFactory.create(
        index.name(),
        index.fields().toArray(String[]::new),
        index.type(),
        index.indexedFragments(),
        index.indexedRows(),
        index.unindexedFragments(),
        index.unindexedRows(),
        rows == 0 ? 100 : 100.0 * (double) index.indexedRows() / (double) rows,
        index.segments(),
        index.bytes().orElse(null));
  }

  /** Lance has no name for main. */
  private static @Nullable String unlessMain(String branch) {
    return branch.equals(TableHandle.MAIN) ? null : branch;
  }
}
