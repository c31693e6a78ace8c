package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The catalog whose table names are paths, as in {@code lance.`/data/table`}. */
@SuppressWarnings(
    "deprecation") // The forms that take a StructType are the ones that every Spark line calls.
public final class PathCatalog implements StagingTableCatalog {

  private static final String SWITCH = "spark.tensorlane.pathCatalog.enabled";

  private String name = "";
  private Map<String, String> options = Map.of();

  public PathCatalog() {}

  /** Makes this the session's catalog {@code lance}, unless that is set or switched off. */
  static void register(SparkSession spark) {
    SQLConf conf = spark.sessionState().conf();
    boolean enabled =
        new Options(Map.of(SWITCH, conf.getConfString(SWITCH, ""))).flag(SWITCH).orElse(true);
    if (enabled && !conf.contains(LanceOptions.PATH_CATALOG)) {
      conf.setConfString(LanceOptions.PATH_CATALOG, PathCatalog.class.getName());
    }
  }

  @Override
  public void initialize(String catalogName, CaseInsensitiveStringMap catalogOptions) {
    name = catalogName;
    options = catalogOptions.asCaseSensitiveMap();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return read(table, new VersionChoice.Latest());
  }

  @Override
  public Table loadTable(Identifier table, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    return load(table, new VersionChoice.Latest());
  }

  @Override
  public boolean tableExists(Identifier table) {
    return isPath(table) && TableLayout.exists(location(table));
  }

  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    return read(table, TimeTravel.numberOrTag(version));
  }

  @Override
  public Table loadTable(Identifier table, long epochMicros) throws NoSuchTableException {
    return read(table, TimeTravel.asOf(epochMicros));
  }

  @Override
  public Table createTable(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    stageCreate(table, schema, partitions, properties).commitStagedChanges();
    return new CatalogTable(
        SparkSession.active(), Snapshot.load(location(table), new VersionChoice.Latest()), false);
  }

  @Override
  public StagedTable stageCreate(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    return stage(table, schema, partitions, properties, WriteMode.CREATE);
  }

  @Override
  public StagedTable stageReplace(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    if (!tableExists(table)) {
      throw new NoSuchTableException(table);
    }
    return stageCreateOrReplace(table, schema, partitions, properties);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    return stage(table, schema, partitions, properties, WriteMode.REPLACE);
  }

  /** Paths cannot be listed. */
  @Override
  public Identifier[] listTables(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) {
    throw new UsageException(
        "ALTER TABLE is not supported on a Lance path. An append with mergeSchema adds columns.");
  }

  @Override
  public boolean dropTable(Identifier table) {
    throw new UsageException(
        "DROP TABLE is not supported on a Lance path. Remove the folder instead.");
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw new UsageException("A Lance path cannot be renamed in SQL. Move the folder instead.");
  }

  /**
   * Spark would swallow the usual exception, try the name as a file source, and report that Lance
   * is none.
   */
  private Table read(Identifier table, VersionChoice choice) throws NoSuchTableException {
    try {
      return load(table, choice);
    } catch (NoSuchTableException e) {
      throw Unchecked.raise(
          new AnalysisException(
              e.getErrorClass(), ScalaCollections.toScalaMap(e.getMessageParameters())));
    }
  }

  private Table load(Identifier table, VersionChoice choice) throws NoSuchTableException {
    Optional<Snapshot> snapshot =
        isPath(table) ? Snapshot.find(location(table), choice) : Optional.empty();
    return new CatalogTable(
        SparkSession.active(),
        snapshot.orElseThrow(() -> new NoSuchTableException(table)),
        !(choice instanceof VersionChoice.Latest));
  }

  private StagedTable stage(
      Identifier table,
      StructType schema,
      Transform[] partitions,
      Map<String, String> properties,
      WriteMode mode) {
    if (partitions.length > 0) {
      throw NewTable.partitioned();
    } else if (properties.containsKey(PROP_LOCATION)
        || !properties.getOrDefault(PROP_PROVIDER, "lance").matches("(?i)lance|.*\\.LanceSource")) {
      throw new UsageException(
          "A table in the catalog '%s' is a Lance table at the path that is its name. Leave out LOCATION, and any USING but lance."
              .formatted(name));
    }
    return new NewTable(location(table), schema, mode, properties);
  }

  /** A bare word is more likely meant for a database of this name than for a folder. */
  private static boolean isPath(Identifier table) {
    return table.namespace().length == 0
        && (table.name().contains("/") || table.name().endsWith(".lance"));
  }

  private TableLocation location(Identifier table) {
    if (!isPath(table)) {
      throw new UsageException(
          "'%s' is not a path. Name a Lance table as %s.`/data/table`. To use a database named lance, set %s to false."
              .formatted(table, name, SWITCH));
    }
    return Locations.of(SparkSession.active(), table.name(), options);
  }
}
