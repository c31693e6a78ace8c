package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.scan.UnsafeRowScan;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.RowSelection;
import io.tensorlane.lance.scan.RowWidth;
import io.tensorlane.lance.scan.ScanSpec;
import io.tensorlane.lance.scan.TaskPlanner;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A scan of one version of a table. */
public final class LanceScan
    implements SupportsRuntimeV2Filtering, Batch, SupportsReportStatistics, UnsafeRowScan {
  private final SparkSession spark;
  private final Snapshot snapshot;
  private final ScanSettings settings;
  private final LanceReaderFactory readers;
  private final @Nullable Function<StructType, MicroBatchStream> streams;

  /** Whether the tasks are cut as if all columns were read. */
  private final boolean steadyTasks;

  /**
   * Several nodes of a plan may share this scan, so a join's keys hold for the next planning only.
   */
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<LanceReaderFactory> narrowed = new ThreadLocal<>();

  /** The spec reads the projection's fields. The function makes a stream of some columns. */
  public LanceScan(
      SparkSession spark,
      Snapshot snapshot,
      Projection projection,
      ScanSpec spec,
      ScanSettings settings,
      @Nullable Function<StructType, MicroBatchStream> streams) {
    this(
        spark,
        snapshot,
        settings,
        new LanceReaderFactory(
            settings.withIndexes(spec, snapshot),
            projection,
            Selection.ALL,
            settings.batchRows(),
            settings.givesVectors(FieldPath.select(snapshot.fields(), projection.fields()))),
        streams,
        /* steadyTasks= */ false);
  }

  private LanceScan(
      SparkSession spark,
      Snapshot snapshot,
      ScanSettings settings,
      LanceReaderFactory readers,
      @Nullable Function<StructType, MicroBatchStream> streams,
      boolean steadyTasks) {
    this.spark = spark;
    this.snapshot = snapshot;
    this.settings = settings;
    this.readers = readers;
    this.streams = streams;
    this.steadyTasks = steadyTasks;
  }

  /** The rules that tell a scan more than Spark does, for the active session. */
  public static void addHooks() {
    SessionHooks.addOptimization(new MergeRowNumbers());
    SessionHooks.addOptimization(new TextConditions());
    SessionHooks.addOptimization(new Samples());
    SessionHooks.addOptimization(new SteadyTasks());
    SessionHooks.addOptimization(new RowHints());
    SessionHooks.addOptimization(new JoinFilters());
    SessionHooks.addOptimization(new BlobLengths());
    SessionHooks.addOptimization(new ManifestCount());
  }

  public ScanSpec spec() {
    return readers.spec();
  }

  public List<ReadTask> tasks() {
    return plan(readers).map(task -> new ReadTask(readers, task)).toList();
  }

  /** Its search, for other vectors. */
  public NeighborSearch forEachQuery() {
    return NeighborSearch.of(readers, snapshot);
  }

  LanceReaderFactory readers() {
    return readers;
  }

  Snapshot snapshot() {
    return snapshot;
  }

  Selection selection() {
    return readers.selection();
  }

  LanceScan with(Selection selection) {
    return new LanceScan(spark, snapshot, settings, readers.with(selection), streams, steadyTasks);
  }

  /** Always as rows: Spark 4.3 seeds a sample of a union in another way if it gets vectors. */
  LanceScan withSteadyTasks() {
    return new LanceScan(
        spark, snapshot, settings, readers.asRows(), streams, /* steadyTasks= */ true);
  }

  /** With the rows' addresses as its last column, unless it has them. */
  LanceScan withAddresses() {
    return with(readers.projection().with(RowMetadata._rowaddr, snapshot.fields()));
  }

  LanceScan with(Projection other) {
    return new LanceScan(spark, snapshot, settings, readers.with(other), streams, steadyTasks);
  }

  LanceScan with(Query query) {
    return new LanceScan(
        spark, snapshot, settings, readers.with(spec().withQuery(query)), streams, steadyTasks);
  }

  /** Whether rows that are not wanted can be dropped without changing which others it gives. */
  boolean canDropRows() {
    return !(spec().query() instanceof Query.Nearest)
        && spec().limit() == ScanSpec.NO_LIMIT
        && selection().top() == null;
  }

  boolean takesFilters() {
    return canDropRows() && settings.pushDownFilters();
  }

  /** Empty if it drops rows. */
  OptionalLong exactRows() {
    return canDropRows() && spec().isSequential() && selection().equals(Selection.ALL)
        ? OptionalLong.of(snapshot.rows())
        : OptionalLong.empty();
  }

  @Override
  public StructType readSchema() {
    return readers.projection().columns();
  }

  @Override
  public boolean givesUnsafeRows() {
    return !readers.columnar();
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpoint) {
    if (streams == null || exactRows().isEmpty()) {
      throw new UnsupportedOperationException(description() + " cannot be streamed");
    }
    return streams.apply(readSchema());
  }

  @Override
  public NamedReference[] filterAttributes() {
    return takesFilters() ? JoinKeys.attributes(readSchema()) : new NamedReference[0];
  }

  @Override
  public void filter(Predicate[] keys) {
    if (takesFilters()) {
      LanceReaderFactory fewer = JoinKeys.narrow(readers, keys, snapshot);
      narrowed.set(fewer.with(settings.withIndexes(fewer.spec(), snapshot)));
    }
  }

  @Override
  public InputPartition[] planInputPartitions() {
    LanceReaderFactory fewer = narrowed.get();
    narrowed.remove();
    return plan(fewer == null ? readers : fewer)
        .map(task -> new LanceReaderFactory.Partition(task, fewer))
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return readers;
  }

  /** Upper bounds, since nothing is known of how many rows a filter keeps. */
  @Override
  public Statistics estimateStatistics() {
    RowWidth width = RowWidth.of(snapshot, spec().fields());
    double bytes =
        snapshot
            .fragments()
            .orElse(List.of(new FragmentSize(0, snapshot.rows(), snapshot.rows(), 0)))
            .stream()
            .mapToDouble(fragment -> width.atMost(fragment) * (double) fragment.liveRows())
            .sum();
    double share = selection().sampledShare();
    return new Estimate(
        OptionalLong.of((long) Math.ceil(bytes * share)),
        OptionalLong.of((long) Math.ceil((double) snapshot.rows() * share)));
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return LanceMetrics.supported();
  }

  @Override
  public String description() {
    return ScanDescription.of(readers);
  }

  /** Spark reuses an exchange between equal scans. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LanceScan scan
        && readers.equals(scan.readers)
        && steadyTasks == scan.steadyTasks;
  }

  @Override
  public int hashCode() {
    return readers.hashCode();
  }

  /** The fragments in which it may find rows. */
  public Snapshot pruned() {
    return pruned(selection());
  }

  private Snapshot pruned(Selection selection) {
    List<Expression> conditions = Selection.concat(selection.filter(), selection.hints());
    Snapshot part =
        PartitionPruning.fragmentsOf(
            NamedRows.fragmentsOf(snapshot, selection.hints()), conditions);
    return settings.useScalarIndex() ? ZonePruning.fragmentsOf(part, conditions) : part;
  }

  /** Under the settings that Spark uses for files. */
  private Stream<RowSelection> plan(LanceReaderFactory scan) {
    SQLConf conf = spark.sessionState().conf();
    int leastTasks =
        conf.filesMinPartitionNum().isDefined()
            ? (Integer) conf.filesMinPartitionNum().get()
            : spark.sparkContext().defaultParallelism();
    ScanSpec sized =
        steadyTasks
            ? scan.spec()
                .withFields(Names.of(snapshot.fields()).stream().map(FieldPath::of).toList())
            : scan.spec();
    return new TaskPlanner(conf.filesMaxPartitionBytes(), conf.filesOpenCostInBytes(), leastTasks)
        .plan(pruned(scan.selection()), sized).stream();
  }
}
