package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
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
 * A table of {@code CREATE TABLE ... USING lance} in the session catalog, which lists its columns.
 */
final class SessionTable extends WritableTable {
  private final Map<String, String> options;
  private final StructType columns;
  private @Nullable Snapshot snapshot;
  private boolean scanned;

  /** It is loaded on first use, so that one whose folder has gone can be dropped. */
  SessionTable(SparkSession spark, Map<String, String> options, StructType columns) {
    super(spark);
    this.options = options;
    this.columns = columns;
  }

  @Override
  protected synchronized Snapshot snapshot() {
    if (snapshot == null) {
      TableLocation location = Locations.of(spark, options);
      snapshot =
          Snapshot.find(location, new VersionChoice.Latest())
              .map(this::checked)
              .orElseGet(() -> unwritten(location));
    }
    return snapshot;
  }

  @Override
  protected Snapshot snapshot(Options scan) {
    scanned = true;
    Map<String, String> own = NewTable.optionsAmong(options);
    LanceOptions.requireHonouredByRead(own);
    VersionChoice asked = TimeTravel.of(spark, scan);
    VersionChoice choice =
        asked instanceof VersionChoice.Latest ? TimeTravel.of(spark, new Options(own)) : asked;
    return choice instanceof VersionChoice.Latest
        ? snapshot()
        : checked(Snapshot.load(Locations.of(spark, options), choice));
  }

  @Override
  synchronized Snapshot target() {
    LanceOptions.requireHonouredByWrite(NewTable.optionsAmong(options));
    if (snapshot().version().number() == 0) {
      LanceWrite.writeEmpty(
          new WriteRequest(
              snapshot().version().location(), columns, WriteMode.CREATE_IF_ABSENT, options));
      refresh();
    }
    return snapshot();
  }

  @Override
  public synchronized void refresh() {
    snapshot = null;
  }

  /** Spark makes a table of an empty folder, without asking the source, in CREATE TABLE LIKE. */
  private Snapshot unwritten(TableLocation location) {
    if (!TableLayout.isEmptyFolder(location)) {
      throw new UsageException(
          "The session catalog lists a Lance table at %s, but there is none: its folder was moved or removed. Put it back, or drop the table and create it again."
              .formatted(location));
    }
    List<Field> fields = Stream.of(columns.fields()).map(new ArrowSchemas(false)::fieldOf).toList();
    return new Snapshot(
        new TableVersion(location, 0, Instant.EPOCH),
        new Schema(fields),
        0,
        Optional.of(List.of()));
  }

  private Snapshot checked(Snapshot table) {
    try {
      return withSameColumns(table);
    } catch (UsageException e) {
      throw new UsageException(
          "%s The session catalog lists other columns, since the table was changed by its path. Repeat the ALTER TABLE on its name, or register the folder again."
              .formatted(e.getMessage()),
          e);
    }
  }

  @Override
  boolean isReadByItsWrite() {
    return scanned;
  }

  @Override
  void noteReadFromCache() {
    scanned = true;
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
