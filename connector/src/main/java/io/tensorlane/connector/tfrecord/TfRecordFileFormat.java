package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.JavaFileFormat;
import io.tensorlane.connector.interop.ReadersOptions;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.HadoopSettings;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;

/** The route that Spark takes for writes, catalog tables, queries on a path, and streams. */
public final class TfRecordFileFormat extends JavaFileFormat
    implements DataSourceRegister, ReadersOptions.Checked {
  static final String DISPLAY_NAME = "TFRecord";

  private static final Logger LOG = LoggerFactory.getLogger(TfRecordFileFormat.class);

  private final boolean splits;

  public TfRecordFileFormat() {
    this(true);
  }

  TfRecordFileFormat(boolean splits) {
    this.splits = splits;
  }

  /** This class, once the active session has the rules that it needs. */
  static Class<TfRecordFileFormat> guarded() {
    TfRecordExtension.prepareActiveSession();
    return TfRecordFileFormat.class;
  }

  @Override
  public String shortName() {
    return TfRecordSource.NAME;
  }

  @Override
  public boolean suitsAll(Map<String, String> options, StructType columns) {
    try {
      TfRecordOptions.checkRead(options);
      return TfRecordOptions.SPLIT.find(options).isEmpty() && ColumnKeys.splitOf(columns).isEmpty();
    } catch (UsageException refusal) {
      return false;
    }
  }

  @Override
  protected Optional<StructType> infer(
      SparkSession session, Map<String, String> options, List<FileStatus> files) {
    TfRecordOptions.checkRead(options);
    ReadContext context = ReadContext.of(session, options);
    Optional<TfdsListing> tfds = TfdsListing.of(context, files);
    // TfdsRelations makes a partition column of the splits.
    return StoredSchemas.findOrInfer(
            context,
            tfds.map(listing -> List.copyOf(listing.shards().keySet())).orElse(files),
            tfds)
        .map(
            columns ->
                tfds.filter(any -> context.options().recordType() != RecordType.BYTE_ARRAY)
                    .flatMap(listing -> listing.splitColumn(new StructType()))
                    .map(columns::add)
                    .orElse(columns));
  }

  /** CREATE TABLE asks only this. A write has been checked before, with a better message. */
  @Override
  public boolean supportDataType(DataType type) {
    return RecordLayout.canHold(type);
  }

  @Override
  public boolean isSplitable(
      SparkSession session, scala.collection.immutable.Map<String, String> options, Path path) {
    ReplacedFiles.requireNoMarker(path);
    return ReadOptions.parse(session, ScalaCollections.toJavaMap(options)).splits(path) && splits;
  }

  @Override
  protected Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> reader(
      SparkSession session,
      StructType dataSchema,
      StructType requiredSchema,
      Map<String, String> options,
      Configuration hadoop) {
    TfRecordOptions.checkRead(options);
    TfRecordOptions.warnOfTypos(options);
    ReadOptions parsed = ReadOptions.parse(session, options, hadoop);
    ReadPlan.checkSchema(dataSchema, parsed);
    // This route has no custom metrics, but a named accumulator shows on the stage's page.
    LongAccumulator dropped =
        parsed.framing().dropMalformed()
            ? session.sparkContext().longAccumulator(ScanMetrics.DROPPED_DESCRIPTION)
            : null;
    return new FileFormatReader(
        new ReadPlan(parsed, dataSchema, requiredSchema, new HadoopSettings(hadoop)), dropped);
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType dataSchema) {
    Map<String, String> given = ScalaCollections.toJavaMap(options);
    TfRecordOptions.warnOfTypos(given);
    if (TfRecordOptions.TFDS.get(given)) {
      throw TfdsOptions.onlyInSave();
    }
    WriteOptions parsed = WriteOptions.parse(session, given, job.getConfiguration(), dataSchema);
    if (!parsed.codec().isReadByTensorFlow()) {
      LOG.warn(
          "TensorFlow cannot read the {} files of this write. For training, use compression=gzip or"
              + " zlib.",
          parsed.codec().suffix());
    }
    IsolatedCommitter.useFor(job);
    return new TfRecordOutputWriter.Factory(
        parsed, WriteProtocol.leaveSchema(session, job, parsed.recordType(), dataSchema));
  }

  @Override
  public String toString() {
    return DISPLAY_NAME;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TfRecordFileFormat format && splits == format.splits;
  }

  @Override
  public int hashCode() {
    return DISPLAY_NAME.hashCode();
  }
}
