package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.sdk.FileSpec;
import io.tensorlane.serializer.arrow.WriteRules;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.types.StructType;

/** Opens a task's writer. With a batch size of 0, batches are sized by bytes. */
record LanceWriterFactory(FileSpec files, StructType columns, WriteRules rules, int batchRows)
    implements DataWriterFactory {
  @Override
  public DataWriter<InternalRow> createWriter(int partition, long task) {
    return new LanceDataWriter(this);
  }
}
