package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.EarlyDrop;
import io.tensorlane.connector.interop.JavaFileSource;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * {@code format("tfrecord")}. Spark sends {@code load()} to the table, and writes, catalog tables
 * and streams to the file format.
 */
public class TfRecordSource extends JavaFileSource {
  static final String NAME = "tfrecord";

  private static final Set<String> CLASS_NAMES =
      Set.of(
          TfRecordSource.class.getName(),
          TfRecordsAlias.class.getName(),
          TfRecordFileFormat.class.getName());

  public TfRecordSource() {
    EarlyDrop.sourceWasMade();
  }

  /** Spark refuses a short name that two sources have, so this need not look one up. */
  static boolean isProviderOf(CatalogTable table) {
    String name = table.provider().getOrElse(() -> "");
    return CLASS_NAMES.contains(name)
        || NAME.equalsIgnoreCase(name)
        || TfRecordsAlias.ALIAS.equalsIgnoreCase(name);
  }

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public final Class<? extends FileFormat> fallbackFileFormat() {
    return TfRecordFileFormat.guarded();
  }

  @Override
  public final Table getTable(CaseInsensitiveStringMap options) {
    return table(options, Optional.empty());
  }

  @Override
  public final Table getTable(CaseInsensitiveStringMap options, StructType schema) {
    return table(options, Optional.of(schema));
  }

  private Table table(CaseInsensitiveStringMap options, Optional<StructType> schema) {
    TfRecordExtension.prepareActiveSession();
    List<String> paths = ScalaCollections.toList(getPaths(options));
    String name = getTableName(options, ScalaCollections.toSeq(paths));
    return new TfRecordTable(name, sparkSession(), getOptionsWithoutPaths(options), paths, schema);
  }
}
