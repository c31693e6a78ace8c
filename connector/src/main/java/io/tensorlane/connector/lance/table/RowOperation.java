package io.tensorlane.connector.lance.table;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.read.LanceScanBuilder;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.write.RowDeltaWrite;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A DELETE, UPDATE or MERGE, which names rows by their addresses in one version. */
record RowOperation(SparkSession spark, Snapshot table, StructType columns, Command command)
    implements SupportsDelta {
  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    // An option could choose another version, in which the addresses mean other rows.
    return new LanceScanBuilder(spark, table, columns, Map.of());
  }

  @Override
  public NamedReference[] rowId() {
    return Stream.of(RowMetadata._rowaddr, RowMetadata._rowid)
        .limit(keepsIds() ? 2 : 1)
        .map(column -> Expressions.column(column.name()))
        .toArray(NamedReference[]::new);
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        LanceOptions.requireHonouredByRowChange(info.options().asCaseSensitiveMap());
        return new RowDeltaWrite(
            table.version(),
            info.schema(),
            info.options().asCaseSensitiveMap(),
            keepsIds(),
            command);
      }
    };
  }

  private boolean keepsIds() {
    return command != Command.DELETE && !table.hasAddressesAsIds();
  }
}
