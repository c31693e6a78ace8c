package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.read.ReadableTable;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.stream.AppendStream;
import io.tensorlane.connector.options.Options;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/** A table that can also be the source of a stream. */
abstract class StreamableTable extends ReadableTable {
  StreamableTable(SparkSession spark) {
    super(spark);
  }

  @Override
  protected abstract Snapshot snapshot();

  @Override
  protected final MicroBatchStream stream(StructType columns, Options options) {
    return new AppendStream(spark, snapshot(), columns, options);
  }
}
