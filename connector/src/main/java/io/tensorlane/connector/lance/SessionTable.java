package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A table of {@code CREATE TABLE ... USING lance} in the session catalog, which keeps its columns
 * and tells the source of neither CREATE nor DROP. So the Lance table is made at its first write,
 * and until then nothing is asked of it.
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

  @Override
  protected synchronized Snapshot snapshot() {
    if (snapshot == null) {
      TableLocation location = Locations.of(spark, options);
      if (!TableLayout.exists(location)) {
        LanceWrite.writeEmpty(
            new WriteRequest(location, columns, WriteMode.CREATE_IF_ABSENT, options));
      }
      Snapshot found = Snapshot.load(location, new VersionChoice.Latest());
      snapshot = checked(found);
    }
    return snapshot;
  }

  @Override
  protected Snapshot snapshot(Options scan) {
    scanned = true;
    TableLocation location = Locations.of(spark, options);
    if (snapshot == null && !TableLayout.exists(location)) {
      List<Field> fields =
          Stream.of(columns.fields()).map(new ArrowSchemas(false)::fieldOf).toList();
      return new Snapshot(
          new TableVersion(location, 0, Instant.EPOCH),
          new Schema(fields),
          0,
          Optional.of(List.of()));
    }
    VersionChoice choice = TimeTravel.of(spark, scan);
    if (choice instanceof VersionChoice.Latest) {
      return snapshot();
    }
    return checked(Snapshot.load(location, choice));
  }

  private Snapshot checked(Snapshot table) {
    try {
      DeclaredSchema.check(columns, table, spark.sessionState().conf().caseSensitiveAnalysis());
      return table;
    } catch (UsageException e) {
      throw new UsageException(
          "%s The session catalog lists other columns, and ALTER TABLE changes only one of the two. Make the same change with ALTER TABLE lance.`%s`."
              .formatted(e.getMessage(), table.version().location()),
          e);
    }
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
