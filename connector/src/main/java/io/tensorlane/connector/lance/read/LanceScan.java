package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.FragmentSize;
import io.tensorlane.connector.lance.sdk.Indexes;
import io.tensorlane.connector.lance.sdk.Nearest;
import io.tensorlane.connector.lance.sdk.RowSelection;
import io.tensorlane.connector.lance.sdk.ScanRequest;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.scan.UnsafeRowScan;
import io.tensorlane.format.arrow.Names;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A scan of one version of a table. */
final class LanceScan implements Scan, Batch, SupportsReportStatistics, UnsafeRowScan {
  private final SparkSession spark;
  private final Snapshot snapshot;
  private final Pushdown pushdown;
  private final ScanSettings settings;
  private final Projection projection;
  private final List<Field> stored;
  private final RowWidth width;
  private final boolean columnar;
  private final boolean usesScalarIndex;
  private final @Nullable Function<StructType, MicroBatchStream> streams;

  LanceScan(
      SparkSession spark,
      Snapshot snapshot,
      Pushdown pushdown,
      ScanSettings settings,
      @Nullable Function<StructType, MicroBatchStream> streams) {
    this.streams = streams;
    this.spark = spark;
    this.snapshot = snapshot;
    this.pushdown = pushdown;
    this.settings = settings;
    List<Field> table = snapshot.schema().getFields();
    this.projection = new Projection(pushdown.columns(), table);
    this.stored = Projection.storedFields(pushdown.columns(), table);
    this.width = new RowWidth(projection.requestedColumns() == null ? table : stored, table);
    this.columnar = settings.columnar().appliesTo(stored);
    this.usesScalarIndex =
        settings.useScalarIndex()
            && !filtersFloats()
            && Indexes.canFilter(snapshot.version(), pushdown.filterColumns());
  }

  /** Empty if a filter, a search or a limit drops rows. */
  OptionalLong exactRows() {
    return pushdown.filter() == null
            && pushdown.nearest() == null
            && pushdown.limit() == ScanRequest.NO_LIMIT
        ? OptionalLong.of(snapshot.rows())
        : OptionalLong.empty();
  }

  @Override
  public StructType readSchema() {
    return pushdown.columns();
  }

  @Override
  public boolean givesUnsafeRows() {
    return !columnar;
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
    return streams.apply(pushdown.columns());
  }

  @Override
  public InputPartition[] planInputPartitions() {
    Nearest search = pushdown.nearest();
    if (snapshot.fragments().isEmpty() || (search != null && search.useIndex())) {
      return new InputPartition[] {wholeTable()};
    }
    List<Field> table = snapshot.schema().getFields();
    Set<String> touched =
        new HashSet<>(
            search != null
                ? List.of(search.column())
                : Objects.requireNonNullElse(projection.requestedColumns(), Names.of(table)));
    touched.addAll(pushdown.filterColumns());
    RowWidth touchedWidth =
        new RowWidth(
            table.stream().filter(field -> touched.contains(field.getName())).toList(), table);
    return new TaskPlanner(spark, touchedWidth, width)
        .plan(snapshot.fragments().get())
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new LanceReaderFactory(taskScan(), columnar);
  }

  ExactFilter filter() {
    return new ExactFilter(pushdown.filter(), pushdown.filterColumns());
  }

  LancePartition wholeTable() {
    return new LancePartition(
        new RowSelection.WholeTable(),
        snapshot.fragments().orElse(List.of()).stream()
            .mapToDouble(width::atLeast)
            .max()
            .orElse(1));
  }

  TaskScan taskScan() {
    // A search fetches its few rows whole, and so needs neither the guard nor a sample.
    boolean plain = pushdown.nearest() == null;
    ScanRequest request =
        new ScanRequest(
            projection.requestedColumns(),
            projection.needsRowId(),
            projection.needsRowAddress(),
            plain && pushdown.filter() != null
                ? StructGuard.protect(pushdown.filter(), stored)
                : pushdown.filter(),
            pushdown.order(),
            pushdown.limit(),
            usesScalarIndex,
            pushdown.nearest());
    return new TaskScan(
        snapshot.version(), request, projection, settings.batchRows(), plain && width.varies());
  }

  /** A BITMAP index gives wrong rows for some ranges of floats. */
  private boolean filtersFloats() {
    return snapshot.schema().getFields().stream()
        .anyMatch(
            field ->
                field.getType() instanceof ArrowType.FloatingPoint
                    && pushdown.filterColumns().contains(field.getName()));
  }

  /** Upper bounds, since nothing is known of how many rows a filter keeps. */
  @Override
  public Statistics estimateStatistics() {
    List<FragmentSize> fragments =
        snapshot
            .fragments()
            .orElse(List.of(new FragmentSize(0, snapshot.rows(), snapshot.rows(), 0)));
    double bytes =
        fragments.stream()
            .mapToDouble(fragment -> width.atMost(fragment) * (double) fragment.liveRows())
            .sum();
    return new Estimate(OptionalLong.of((long) bytes), OptionalLong.of(snapshot.rows()));
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return LanceMetrics.supported();
  }

  @Override
  public String description() {
    StringJoiner parts = new StringJoiner(", ", "LanceScan ", "");
    parts.add("version: " + snapshot.version().number());
    parts.add("reader: " + (columnar ? "columnar" : "rows"));
    if (pushdown.filter() != null) {
      parts.add("filter: " + abbreviated(pushdown.filter()));
    }
    if (usesScalarIndex) {
      parts.add("scalar index: used");
    }
    if (pushdown.nearest() != null) {
      parts.add("search: " + pushdown.nearest());
    }
    if (!pushdown.order().isEmpty()) {
      parts.add("order: " + pushdown.order());
    }
    if (pushdown.limit() != ScanRequest.NO_LIMIT) {
      parts.add("limit: " + pushdown.limit());
    }
    return parts.toString();
  }

  private static String abbreviated(String filter) {
    int most = 500;
    return filter.length() <= most ? filter : filter.substring(0, most) + "...";
  }

  /** Spark reuses an exchange between equal scans. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LanceScan scan
        && snapshot.version().equals(scan.snapshot.version())
        && pushdown.equals(scan.pushdown)
        && settings.equals(scan.settings);
  }

  @Override
  public int hashCode() {
    return Objects.hash(snapshot.version(), pushdown, settings);
  }
}
