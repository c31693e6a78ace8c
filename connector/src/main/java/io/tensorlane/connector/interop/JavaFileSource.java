package io.tensorlane.connector.interop;

import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2;
import org.jspecify.annotations.Nullable;

/** {@link FileDataSourceV2} with the field that the Scala compiler would have mixed in. */
public abstract class JavaFileSource implements FileDataSourceV2 {
  private @Nullable Table inferredTable;

  protected JavaFileSource() {}

  @Override
  public final @Nullable Table org$apache$spark$sql$execution$datasources$v2$FileDataSourceV2$$t() {
    return inferredTable;
  }

  @Override
  public final void org$apache$spark$sql$execution$datasources$v2$FileDataSourceV2$$t_$eq(
      Table table) {
    inferredTable = table;
  }
}
