package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.write.RowChangeWrite;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A DELETE, UPDATE or MERGE, which names rows by their addresses in one version. */
record RowOperation(SupportsRead table, TableVersion version, Command command)
    implements SupportsDelta {
  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    // An option could choose another version, in which the addresses mean other rows.
    return table.newScanBuilder(CaseInsensitiveStringMap.empty());
  }

  @Override
  public NamedReference[] rowId() {
    return new NamedReference[] {Expressions.column(RowMetadata._rowaddr.name())};
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        LanceOptions.requireHonouredByWrite(info.options().asCaseSensitiveMap());
        return new RowChangeWrite(version, info.schema(), info.options().asCaseSensitiveMap());
      }
    };
  }
}
