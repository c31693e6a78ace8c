package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** A write in one mode, or in another if Spark asks to remove the table's rows first. */
record LanceWriteBuilder(WriteRequest request, WriteMode truncating, String queryId)
    implements SupportsTruncate {
  @Override
  public WriteBuilder truncate() {
    return new LanceWriteBuilder(
        new WriteRequest(
            request.table(),
            request.columns(),
            truncating,
            request.options(),
            request.properties()),
        truncating,
        queryId);
  }

  @Override
  public Write build() {
    return LanceWrite.plan(request, queryId);
  }
}
