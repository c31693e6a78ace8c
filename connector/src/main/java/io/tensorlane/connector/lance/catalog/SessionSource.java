package io.tensorlane.connector.lance.catalog;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.table.SnapshotSource;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.lance.table.StagedSparkTable;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table of {@code CREATE TABLE ... USING lance} in the session catalog, which lists its columns.
 */
public record SessionSource(SparkSession spark, Map<String, String> options, StructType columns)
    implements SnapshotSource {
  /** For a name that the metastore has. Empty if the table has another format. */
  public static Optional<SessionSource> listedAs(SparkSession spark, Identifier name) {
    SessionEntry entry = new SessionEntry(spark, name);
    return Optional.of(entry.metadata())
        .filter(SessionTables::isLance)
        .map(listed -> new SessionSource(spark, entry.options(), listed.schema()));
  }

  public SparkTable table() {
    // A managed table has no path yet when it is created.
    return new SparkTable(
        spark,
        new CaseInsensitiveStringMap(options).getOrDefault(LanceOptions.PATH, "lance"),
        this,
        columns,
        SparkTable.Access.NAMED);
  }

  @Override
  public Snapshot load(Ref ref) {
    Map<String, String> own = StagedSparkTable.optionsAmong(options);
    LanceOptions.requireHonouredByRead(own);
    TableHandle table = Locations.of(spark, options);
    return table
        .find(ref instanceof Ref.Latest ? TimeTravel.of(spark.sessionState().conf(), own) : ref)
        .map(this::checked)
        .orElseGet(() -> unwritten(table));
  }

  @Override
  public Snapshot prepareWrite(Snapshot loaded) {
    LanceOptions.requireHonouredByWrite(StagedSparkTable.optionsAmong(options));
    if (loaded.version().number() > 0) {
      return loaded;
    }
    LanceWrite.writeEmpty(
        new WriteRequest(loaded.table(), columns, WriteMode.CREATE_IF_ABSENT, options));
    return load(Ref.LATEST);
  }

  /** The options may hold credentials. */
  @Override
  public String toString() {
    return "lance";
  }

  /** Spark makes a table of an empty folder, without asking the source, in CREATE TABLE LIKE. */
  private Snapshot unwritten(TableHandle table) {
    if (!table.isEmptyFolder()) {
      throw new UsageException(
          "The session catalog lists a Lance table at %s, but there is none: its folder was moved or removed. Put it back, or drop the table and create it again."
              .formatted(table));
    }
    List<Field> fields = Stream.of(columns.fields()).map(new ArrowSchemas(false)::fieldOf).toList();
    return new Snapshot(
        new TableVersion(table, 0, Instant.EPOCH), new Schema(fields), 0, Optional.of(List.of()));
  }

  private Snapshot checked(Snapshot table) {
    try {
      DeclaredSchema.check(columns, table, spark.sessionState().conf().caseSensitiveAnalysis());
      return table;
    } catch (UsageException e) {
      throw new UsageException(
          "%s The session catalog lists other columns, since the table was changed by its path. Repeat the ALTER TABLE on its name, or register the folder again."
              .formatted(e.getMessage()),
          e);
    }
  }
}
