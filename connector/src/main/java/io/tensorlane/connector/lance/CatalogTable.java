package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableMetadata;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.StructType;

/** A table that {@link LanceCatalog} found. */
final class CatalogTable extends WritableTable {
  /** What it was loaded for. */
  enum Use {
    READ,
    /** It stays at its version, whatever a scan's options say. */
    TIME_TRAVEL,
    /** It serves one statement. */
    WRITE
  }

  private volatile Snapshot snapshot;
  private final StructType schema;
  private final Use use;
  private boolean scanned;

  CatalogTable(SparkSession spark, Snapshot snapshot, Use use) {
    super(spark);
    this.snapshot = snapshot;
    this.schema = SparkSchemas.of(snapshot.schema().getFields());
    this.use = use;
  }

  @Override
  protected Snapshot snapshot() {
    return snapshot;
  }

  @Override
  protected Snapshot snapshot(Options options) {
    scanned = true;
    VersionChoice choice =
        use == Use.TIME_TRAVEL ? new VersionChoice.Latest() : TimeTravel.of(spark, options);
    if (choice instanceof VersionChoice.Latest) {
      return snapshot;
    }
    Snapshot chosen = Snapshot.load(snapshot.version().location(), choice);
    if (!SparkSchemas.of(chosen.schema().getFields()).equals(schema)) {
      throw new UsageException(
          "The Lance table %s has other columns than the latest. Read it with VERSION AS OF, or with load()."
              .formatted(chosen.version()));
    }
    return chosen;
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return schema;
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = TableMetadata.properties(snapshot.schema());
    properties.put(TableCatalog.PROP_PROVIDER, "lance");
    return properties;
  }

  @Override
  boolean isReadByItsWrite() {
    return use == Use.WRITE && scanned;
  }

  @Override
  void noteReadFromCache() {
    scanned = true;
  }

  @Override
  public boolean isTimeTravel() {
    return use == Use.TIME_TRAVEL;
  }

  @Override
  public void refresh() {
    if (use == Use.READ) {
      snapshot =
          withSameColumns(Snapshot.load(snapshot.version().location(), new VersionChoice.Latest()));
    }
  }
}
