package io.tensorlane.connector.lance.interop;

import io.tensorlane.connector.interop.ReadersOptions;
import io.tensorlane.connector.lance.catalog.CachedNames;
import io.tensorlane.connector.lance.catalog.SessionSource;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.read.LanceScan;
import io.tensorlane.connector.lance.read.ReadTask;
import io.tensorlane.connector.lance.table.PathSource;
import io.tensorlane.connector.lance.table.SnapshotSource;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.CommitLoop;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.InsertableRelation;
import org.apache.spark.sql.sources.PrunedFilteredScan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A table of the session catalog on Spark 3.5, which knows such tables only through its older
 * source interface. Spark keeps it, so each use loads the latest version.
 */
public final class SessionRelation extends BaseRelation
    implements PrunedFilteredScan,
        InsertableRelation,
        SnapshotSource,
        CachedNames.Unversioned,
        ReadersOptions.NeverShared {

  static {
    CommitLoop.addListener(CachedNames::refreshUnversioned);
  }

  private final SQLContext context;
  private final Map<String, String> options;

  private final StructType columns;

  public SessionRelation(
      SQLContext context, Map<String, String> options, Optional<StructType> declared) {
    SaveAsTableGuard.noteRelation();
    SaveAsTableGuard.check();
    this.context = context;
    this.options = options;

    this.columns =
        declared.orElseGet(
            () ->
                new PathSource(context.sparkSession(), options, declared)
                    .load(Ref.LATEST)
                    .columns());
  }

  @Override
  public SQLContext sqlContext() {
    return context;
  }

  @Override
  public StructType schema() {
    return columns;
  }

  @Override
  public boolean needConversion() {
    return false;
  }

  @Override
  public Snapshot load(Ref ref) {
    Snapshot latest = source().table().snapshot(options);
    return ref instanceof Ref.Latest ? latest : latest.table().snapshot(ref);
  }

  /** At the latest version. */
  DataSourceV2Relation asNewer() {
    return DataSourceV2Relation.create(
        source().table(),
        scala.Option.empty(),
        scala.Option.empty(),
        new CaseInsensitiveStringMap(options));
  }

  /** For a session without the hook {@link SessionScans}. Spark applies the filters again. */
  @Override
  @SuppressWarnings("unchecked") // Without conversion, Spark expects its internal rows.
  public RDD<Row> buildScan(String[] wanted, Filter[] filters) {
    ScanBuilder scan = source().table().newScanBuilder(new CaseInsensitiveStringMap(options));
    ((SupportsPushDownV2Filters) scan)
        .pushPredicates(
            Stream.of(filters)
                .filter(filter -> Stream.of(filter.references()).allMatch(this::isPlainColumn))
                .map(Filter::toV2)
                .toArray(Predicate[]::new));
    ((SupportsPushDownRequiredColumns) scan)
        .pruneColumns(
            new StructType(Stream.of(wanted).map(columns::apply).toArray(StructField[]::new)));
    return (RDD<Row>)
        (RDD<?>) ReadTask.rows(context.sparkSession(), ((LanceScan) scan.build()).tasks()).rdd();
  }

  @Override
  public void insert(Dataset<Row> rows, boolean overwrite) {
    source().prepareWrite(source().load(Ref.LATEST));
    SaveSink.write(
        rows.toDF(columns.fieldNames()),
        overwrite ? WriteMode.TRUNCATE : WriteMode.APPEND,
        options);
  }

  @Override
  public TableHandle table() {
    return Locations.of(context.sparkSession(), options);
  }

  /** Spark finds cached rows by their relation. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SessionRelation relation
        && options.equals(relation.options)
        && columns.equals(relation.columns);
  }

  @Override
  public int hashCode() {
    return columns.hashCode();
  }

  @Override
  public String toString() {
    return "LanceRelation";
  }

  /** The older filters lose a constant's type, which for these columns follows from its value. */
  private boolean isPlainColumn(String name) {
    return Stream.of(columns.fields())
        .anyMatch(
            column ->
                column.name().equals(name)
                    && column
                        .dataType()
                        .typeName()
                        .matches(
                            "boolean|byte|short|integer|long|float|double|string|date|timestamp"));
  }

  private SessionSource source() {
    return new SessionSource(context.sparkSession(), options, columns);
  }
}
