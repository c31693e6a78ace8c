package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.JavaFileTable;
import io.tensorlane.connector.interop.SessionHooks;
import io.tensorlane.connector.interop.ViewRefresh;
import io.tensorlane.connector.scan.DirectScanStrategy;
import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The files behind one {@code load()}. */
final class TfRecordTable extends JavaFileTable
    implements SupportsMetadataColumns, ViewRefresh.Refreshable {
  private final String name;
  private final SparkSession session;
  private final CaseInsensitiveStringMap options;
  private final List<String> paths;
  private final Optional<StructType> givenSchema;
  private @Nullable PartitioningAwareFileIndex files;
  private @Nullable StructType dataSchema;
  private @Nullable StructType partitionSchema;

  TfRecordTable(
      String name,
      SparkSession session,
      CaseInsensitiveStringMap options,
      List<String> paths,
      Optional<StructType> givenSchema) {
    super(session, options, paths, givenSchema);
    this.name = name;
    this.session = session;
    this.options = options;
    this.paths = paths;
    this.givenSchema = givenSchema;
    TfRecordOptions.checkRead(options.asCaseSensitiveMap());
    TfRecordOptions.warnOfTypos(options.asCaseSensitiveMap());
  }

  /** For its listing, outside any query. */
  static TfRecordTable of(SparkSession session, List<String> paths, Map<String, String> options) {
    return new TfRecordTable(
        String.join(",", paths),
        session,
        new CaseInsensitiveStringMap(options),
        paths,
        Optional.empty());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String formatName() {
    return TfRecordFileFormat.DISPLAY_NAME;
  }

  @Override
  public Class<? extends FileFormat> fallbackFileFormat() {
    return TfRecordFileFormat.guarded();
  }

  @Override
  public synchronized PartitioningAwareFileIndex fileIndex() {
    if (files == null) {
      Optional<TfdsIndex> tfds =
          TfdsIndex.over(
              super.fileIndex(),
              ReadContext.of(session, options.asCaseSensitiveMap()),
              givenSchema);
      files = tfds.isPresent() ? tfds.get() : super.fileIndex();
    }
    return files;
  }

  Optional<TfdsIndex> tfds() {
    return fileIndex() instanceof TfdsIndex index ? Optional.of(index) : Optional.empty();
  }

  @Override
  protected Optional<StructType> infer(List<FileStatus> listed) {
    return StoredSchemas.findOrInfer(
        ReadContext.of(session, options.asCaseSensitiveMap()),
        listed,
        tfds().map(TfdsIndex::listing));
  }

  /** Spark keeps NOT NULL for a stream's output folder, where an absent feature would then be 0. */
  @Override
  public synchronized StructType dataSchema() {
    if (dataSchema == null) {
      StructType found = super.dataSchema().asNullable();
      StructType schema =
          tfds()
              .filter(any -> givenSchema.isPresent())
              .map(index -> index.dataColumns(found))
              .orElse(found);
      ReadPlan.checkSchema(schema, ReadOptions.parse(session, options.asCaseSensitiveMap()));
      dataSchema = schema;
      partitionSchema = fileIndex().partitionSchema();
    }
    return dataSchema;
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return new MetadataColumn[] {new FileMetadataColumn()};
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap scanOptions) {
    SessionHooks.addStrategy(new DirectScanStrategy());
    Map<String, String> merged = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    merged.putAll(options.asCaseSensitiveMap());
    merged.putAll(scanOptions.asCaseSensitiveMap());
    // On Spark 3.5 a table is made before the query's own session becomes the active one.
    ReadContext context = ReadContext.of(SparkSession.active(), merged);
    ReadPlan.checkSchema(dataSchema(), context.options());
    requireSamePartitions();
    return new TfRecordScanBuilder(context, fileIndex(), dataSchema());
  }

  /** Lists the files again, also for a cached plan that has another {@code load()} of them. */
  @Override
  public void refresh() {
    fileIndex().refresh();
    if (fileIndex().rootPaths().nonEmpty()) {
      session.catalog().refreshByPath(fileIndex().rootPaths().head().toString());
    }
  }

  /** After a refresh, the folders may no longer give the columns that the plan has. */
  private synchronized void requireSamePartitions() {
    StructType found = fileIndex().partitionSchema();
    if (partitionSchema != null && !found.equals(partitionSchema)) {
      throw new UsageException(
          "The partition columns of %s were (%s) when it was loaded, and are now (%s). Load it again."
              .formatted(name, partitionSchema.toDDL(), found.toDDL()));
    }
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  /** Spark sends a file source's writes to its file format, so nothing calls this. */
  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    throw new UnsupportedOperationException("Write TFRecord files with DataFrame.write or INSERT.");
  }

  /** Spark finds cached data by comparing plans, and so tables. A glob may match anew each time. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TfRecordTable table
        && paths.equals(table.paths)
        && fileIndex().rootPaths().equals(table.fileIndex().rootPaths())
        && options.equals(table.options)
        && givenSchema.equals(table.givenSchema)
        && dataSchema().equals(table.dataSchema());
  }

  @Override
  public int hashCode() {
    return paths.hashCode();
  }
}
