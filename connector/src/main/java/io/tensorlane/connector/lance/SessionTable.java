package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.connector.options.Options;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A table of {@code CREATE TABLE ... USING lance} in the session catalog, which keeps its columns
 * and tells the source of neither CREATE nor DROP. So the Lance table is made at its first use, and
 * until then nothing is asked of it.
 */
final class SessionTable extends WritableTable {
  private final Map<String, String> options;
  private final StructType columns;
  private @Nullable Snapshot snapshot;
  private boolean scanned;

  SessionTable(SparkSession spark, Map<String, String> options, StructType columns) {
    super(spark);
    this.options = options;
    this.columns = columns;
  }

  /** Spark gives no other sign that it wants a table for this catalog, and not for a path. */
  static boolean isAskedFor() {
    return StackWalker.getInstance()
        .walk(
            calls ->
                calls.limit(8).anyMatch(call -> call.getClassName().endsWith(".V2SessionCatalog")));
  }

  @Override
  protected synchronized Snapshot snapshot() {
    if (snapshot == null) {
      TableLocation location = Locations.of(spark, options);
      if (!TableLayout.exists(location)) {
        LanceWrite.writeEmpty(
            new WriteRequest(location, columns, WriteMode.CREATE_IF_ABSENT, options));
      }
      Snapshot found = Snapshot.load(location, new VersionChoice.Latest());
      DeclaredSchema.check(columns, found, spark.sessionState().conf().caseSensitiveAnalysis());
      snapshot = found;
    }
    return snapshot;
  }

  @Override
  protected Snapshot snapshot(Options scan) {
    scanned = true;
    VersionChoice choice = TimeTravel.of(spark, scan);
    if (choice instanceof VersionChoice.Latest) {
      return snapshot();
    }
    Snapshot chosen = Snapshot.load(snapshot().version().location(), choice);
    DeclaredSchema.check(columns, chosen, spark.sessionState().conf().caseSensitiveAnalysis());
    return chosen;
  }

  @Override
  boolean isReadByItsWrite() {
    return scanned;
  }

  /** A managed table has no path yet when it is created. */
  @Override
  public String name() {
    return new CaseInsensitiveStringMap(options).getOrDefault(LanceOptions.PATH, "lance");
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives columns() from it.
  public StructType schema() {
    return columns;
  }
}
