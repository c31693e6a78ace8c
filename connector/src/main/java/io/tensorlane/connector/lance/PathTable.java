package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.read.ScanSettings;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The table behind {@code format("lance")}. It is loaded only when Spark asks for its columns,
 * because Spark makes one to write, too, when there may be nothing to load.
 */
final class PathTable extends StreamableTable {
  private final TableLocation location;
  private final Map<String, String> given;
  private final Options options;
  private final Optional<StructType> declared;
  private @Nullable Snapshot snapshot;
  private @Nullable StructType schema;

  PathTable(SparkSession spark, Map<String, String> options, Optional<StructType> declared) {
    super(spark);
    this.location = Locations.of(spark, options);
    this.given = options;
    this.options = new Options(options);
    this.declared = declared;
  }

  @Override
  protected synchronized Snapshot snapshot() {
    if (snapshot == null) {
      LanceOptions.requireHonouredByRead(given);
      LanceOptions.warnOfTypos(options);
      ScanSettings.parse(options);
      snapshot = Snapshot.load(location, TimeTravel.of(spark, options));
    }
    return snapshot;
  }

  @Override
  public synchronized void refresh() {
    snapshot = withSameColumns(Snapshot.load(location, TimeTravel.of(spark, options)));
  }

  @Override
  public String name() {
    return location.toString();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public synchronized StructType schema() {
    if (schema == null) {
      schema =
          declared.isPresent()
              ? DeclaredSchema.check(
                  declared.get(), snapshot(), spark.sessionState().conf().caseSensitiveAnalysis())
              : SparkSchemas.of(snapshot().schema().getFields());
    }
    return schema;
  }

  /** Without BATCH_WRITE, Spark sends {@code save()} in every mode to {@link LanceSource}. */
  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_READ,
        TableCapability.MICRO_BATCH_READ,
        TableCapability.V1_BATCH_WRITE);
  }
}
