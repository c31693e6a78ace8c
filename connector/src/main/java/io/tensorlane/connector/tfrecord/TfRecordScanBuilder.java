package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.JavaFileScanBuilder;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;

/** Takes the columns, filters and limit that Spark pushes down. */
final class TfRecordScanBuilder extends JavaFileScanBuilder implements SupportsPushDownLimit {
  private final ReadContext context;
  private final PartitioningAwareFileIndex files;
  private final StructType dataSchema;
  private long limit = TfRecordScan.NO_LIMIT;

  TfRecordScanBuilder(
      ReadContext context, PartitioningAwareFileIndex files, StructType dataSchema) {
    super(context.session(), files, dataSchema);
    this.context = context;
    this.files = files;
    this.dataSchema = dataSchema;
  }

  /**
   * Spark's builder would lose a partition filter with a Python UDF: neither apply nor return it.
   */
  @Override
  protected boolean mayPush(Expression filter) {
    return filter.find(part -> part instanceof PythonUDF).isEmpty();
  }

  @Override
  public boolean pushLimit(int rows) {
    limit = rows;
    return true;
  }

  @Override
  public Scan build() {
    StructType data = readDataSchema();
    StructType partition = readPartitionSchema();
    boolean withMetadata =
        hasMetadataName(requiredSchema()) && !hasMetadataName(data) && !hasMetadataName(partition);
    return new TfRecordScan(
        context,
        files,
        new ScanColumns(dataSchema, data, partition, withMetadata),
        ScalaCollections.toList(partitionFilters()),
        EarlyFilter.of(ScalaCollections.toList(dataFilters()), data),
        limit,
        limit == TfRecordScan.NO_LIMIT);
  }

  private static boolean hasMetadataName(StructType schema) {
    return Arrays.asList(schema.fieldNames()).contains(FileMetadataColumn.NAME);
  }
}
