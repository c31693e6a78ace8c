package io.tensorlane.connector.lance.table;

import static org.apache.spark.sql.connector.catalog.TableCapability.ACCEPT_ANY_SCHEMA;
import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.BATCH_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.MICRO_BATCH_READ;
import static org.apache.spark.sql.connector.catalog.TableCapability.OVERWRITE_BY_FILTER;
import static org.apache.spark.sql.connector.catalog.TableCapability.OVERWRITE_DYNAMIC;
import static org.apache.spark.sql.connector.catalog.TableCapability.STREAMING_WRITE;
import static org.apache.spark.sql.connector.catalog.TableCapability.TRUNCATE;

import io.tensorlane.connector.interop.GivenTable;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.interop.ViewRefresh;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.read.LanceScan;
import io.tensorlane.connector.lance.read.LanceScanBuilder;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.stream.AppendStream;
import io.tensorlane.connector.lance.stream.AppendsScan;
import io.tensorlane.connector.lance.write.PartitionTerms;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.connector.scan.DirectScanStrategy;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.DeletedRows;
import io.tensorlane.lance.commit.RowDelta;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A Lance table in a plan. It keeps the version that it first loads, until a refresh. */
public final class SparkTable
    implements SupportsRead,
        SupportsMetadataColumns,
        SupportsWrite,
        SupportsRowLevelOperations,
        TruncatableTable,
        ViewRefresh.Refreshable {
  /** How it was asked for. */
  public enum Access {
    /** By a path or by the API. */
    LOADED,
    /** By a path and with columns: for a read, or as a stream's sink, which may not exist yet. */
    DECLARED,
    /** In a catalog. It takes writes, and a scan's options can choose another version. */
    NAMED,
    /** In a catalog, at a version. */
    TIME_TRAVEL
  }

  /** Who matches the rows of a write to the columns. */
  public enum Matching {
    SPARK,
    /** For {@code mergeSchema}. */
    WRITER,
    /** Until a rule has seen the write's options. */
    UNDECIDED
  }

  private final SparkSession spark;
  private final String name;
  private final SnapshotSource source;
  private final StructType schema;
  private final boolean declaresColumns;
  private final Access access;
  private final long creatingThread = Thread.currentThread().getId();
  private @Nullable Snapshot snapshot;
  private Matching matching = Matching.SPARK;

  /** With the columns of a version that the source has just given. */
  public SparkTable(SparkSession spark, SnapshotSource source, Snapshot snapshot, Access access) {
    this(spark, snapshot.table().toString(), source, snapshot.columns(), false, access, snapshot);
  }

  /** With columns that the source checks when the table is first used. */
  public SparkTable(
      SparkSession spark, String name, SnapshotSource source, StructType columns, Access access) {
    this(spark, name, source, columns, true, access, null);
  }

  private SparkTable(
      SparkSession spark,
      String name,
      SnapshotSource source,
      StructType schema,
      boolean declaresColumns,
      Access access,
      @Nullable Snapshot snapshot) {
    this.spark = spark;
    this.name = name;
    this.source = source;
    this.schema = schema;
    this.declaresColumns = declaresColumns;
    this.access = access;
    this.snapshot = snapshot;
    LanceScan.addHooks();
  }

  public static Dataset<Row> read(SparkSession spark, SnapshotSource source) {
    return GivenTable.read(
        spark, new SparkTable(spark, source, source.load(Ref.LATEST), Access.LOADED));
  }

  /** The version of a Lance table that a plan's leaf reads, on either of Spark's routes. */
  public static Optional<Snapshot> readBy(LogicalPlan leaf) {
    if (leaf instanceof LogicalRelation older && older.relation() instanceof SnapshotSource table) {
      return Optional.of(table.load(Ref.LATEST));
    }
    return leaf instanceof DataSourceV2Relation relation
            && relation.table() instanceof SparkTable table
        ? Optional.of(table.snapshot(relation.options()))
        : Optional.empty();
  }

  public Matching matching() {
    return matching;
  }

  public synchronized SparkTable with(Matching other) {
    SparkTable copy =
        new SparkTable(spark, name, source, schema, declaresColumns, access, snapshot);
    copy.matching = other;
    return copy;
  }

  public Access access() {
    return access;
  }

  /** Empty if it cannot be loaded. */
  public Optional<TableVersion> loadedVersion() {
    return loadable().map(Snapshot::version);
  }

  /** The version that a scan with these options reads. */
  public Snapshot snapshot(Map<String, String> options) {
    if (LanceOptions.asksForAppends(options)) {
      throw new UsageException(
          "This needs a whole version of %s, and not the rows from a startingVersion."
              .formatted(name));
    }
    return chosenBy(options);
  }

  private Snapshot chosenBy(Map<String, String> options) {
    if (access != Access.NAMED) {
      if (access == Access.TIME_TRAVEL
          && !Locations.onBranch(snapshot().table(), options).equals(snapshot().table())) {
        throw new UsageException(
            "For a version of a branch, name it as TABLE.branch_NAME, or use load().");
      }
      return snapshot();
    }
    Ref ref = TimeTravel.of(spark.sessionState().conf(), options);
    TableHandle branch = Locations.onBranch(snapshot().table(), options);
    boolean same = branch.equals(snapshot().table());
    if (same && ref instanceof Ref.Latest) {
      return snapshot();
    }
    Snapshot chosen = same ? source.load(ref) : branch.snapshot(ref);
    if (!declaresColumns && !chosen.columns().equals(schema)) {
      throw new UsageException(
          "The Lance table %s has other columns than the latest. Read it with VERSION AS OF, as TABLE.branch_NAME, or with load()."
              .formatted(chosen.version()));
    }
    return chosen;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    // Spark asks at once if it is to read the table. A sink is only asked by its stream's thread.
    if (access == Access.DECLARED && Thread.currentThread().getId() == creatingThread) {
      snapshot();
    }
    return schema;
  }

  @Override
  public Transform[] partitioning() {
    // A stream's sink may not exist yet.
    return access == Access.DECLARED
        ? new Transform[0]
        : PartitionTerms.inSpark(
            Partitioning.of(loadable().map(Snapshot::fields).orElse(List.of())));
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties =
        loadable().map(table -> TableProperties.of(table.schema())).orElseGet(HashMap::new);
    properties.put(TableCatalog.PROP_PROVIDER, "lance");
    return properties;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return switch (access) {
      case LOADED, TIME_TRAVEL -> Set.of(BATCH_READ, MICRO_BATCH_READ);
      case DECLARED ->
          Set.of(BATCH_READ, MICRO_BATCH_READ, STREAMING_WRITE, TRUNCATE, ACCEPT_ANY_SCHEMA);
      case NAMED ->
          matching == Matching.SPARK
              ? Set.of(
                  BATCH_READ,
                  MICRO_BATCH_READ,
                  BATCH_WRITE,
                  STREAMING_WRITE,
                  TRUNCATE,
                  OVERWRITE_BY_FILTER,
                  OVERWRITE_DYNAMIC)
              : Set.of(
                  BATCH_READ,
                  BATCH_WRITE,
                  TRUNCATE,
                  OVERWRITE_BY_FILTER,
                  OVERWRITE_DYNAMIC,
                  ACCEPT_ANY_SCHEMA);
    };
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return RowMetadata.ofTable();
  }

  /** Plans that hold this table go on reading its columns. */
  @Override
  public synchronized void refresh() {
    if (access != Access.TIME_TRAVEL) {
      Snapshot later = source.load(Ref.LATEST);
      DeclaredSchema.check(schema, later, spark.sessionState().conf().caseSensitiveAnalysis());
      snapshot = later;
    }
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    SessionHooks.addStrategy(new DirectScanStrategy());
    Map<String, String> options = given.asCaseSensitiveMap();
    LanceOptions.requireHonouredByRead(options);
    Snapshot read = chosenBy(options);
    Function<StructType, AppendStream> streams =
        columns -> new AppendStream(spark, read, columns, options);
    return LanceOptions.asksForAppends(options)
        ? new AppendsScan(read, schema, options, streams)
        : new LanceScanBuilder(spark, read, schema, options, streams::apply);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    Map<String, String> options = info.options().asCaseSensitiveMap();
    LanceOptions.requireHonouredByWrite(options);
    if (access == Access.DECLARED) {
      // As in save(), the columns of a new table are nullable.
      return new LanceWriteBuilder(
          new WriteRequest(
              Locations.of(spark, options), schema.asNullable(), WriteMode.APPEND, options),
          WriteMode.REPLACE,
          info.queryId());
    }
    Snapshot named = target();
    TableHandle branch = Locations.onBranch(named.table(), options);
    Snapshot target = branch.equals(named.table()) ? named : branch.latest();
    return new LanceWriteBuilder(
        new WriteRequest(target.table(), info.schema(), WriteMode.APPEND, options),
        WriteMode.TRUNCATE,
        info.queryId(),
        Optional.of(target));
  }

  @Override
  public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    Snapshot target = target();
    return () -> new RowOperation(spark, target, schema, info.command());
  }

  /** Also a DELETE without a condition. */
  @Override
  public boolean truncateTable() {
    // A view may hold an earlier version.
    Snapshot latest = target().table().latest();
    DeletedRows all = MatchingRows.of(spark, latest, new Predicate[0]).findIn(latest, Set.of());
    latest
        .table()
        .commit(
            new RowDelta(
                latest.version(),
                all,
                Optional.empty(),
                WrittenFragments.NONE,
                /* exclusive= */ false),
            Map.of("numDeletedRows", all.count()));
    return true;
  }

  /** Spark finds a cached plan by its table. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof SparkTable table
            && name.equals(table.name)
            && schema.equals(table.schema)
            && (matching == Matching.UNDECIDED) == (table.matching == Matching.UNDECIDED)
            && loadedVersion().isPresent()
            && loadedVersion().equals(table.loadedVersion()));
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  private synchronized Snapshot snapshot() {
    if (snapshot == null) {
      snapshot = source.load(Ref.LATEST);
    }
    return snapshot;
  }

  private Snapshot target() {
    if (access != Access.NAMED) {
      throw new UsageException(
          "A loaded Lance table, or a view of one, cannot be changed. Name it as lance.`%s`."
              .formatted(name));
    }
    return source.prepareWrite(snapshot());
  }

  /** A table that cannot be loaded must still let Spark describe, uncache and drop it. */
  private Optional<Snapshot> loadable() {
    try {
      return Optional.of(snapshot());
    } catch (RuntimeException reportedByItsUse) {
      return Optional.empty();
    }
  }
}
