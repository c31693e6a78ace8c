package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.Callers;
import io.tensorlane.connector.interop.Catalogs;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.catalog.CachedNames;
import io.tensorlane.connector.lance.catalog.NamespaceSupport;
import io.tensorlane.connector.lance.catalog.TableNames;
import io.tensorlane.connector.lance.interop.Extended;
import io.tensorlane.connector.lance.interop.MergeSchemaWrites;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.SecretOptions;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.lance.table.StagedSparkTable;
import io.tensorlane.connector.lance.write.TableEdit;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.catalog.Catalog;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Lance tables by path, as in {@code lance.`/data/table`}, or by name under a {@code root} or in a
 * server.
 */
@SuppressWarnings(
    "deprecation") // The forms that take a StructType are the ones that every Spark line calls.
public final class LanceCatalog extends ProcedureSupport
    implements StagingTableCatalog, NamespaceSupport {
  private static final Option<Boolean> SWITCH = Option.flag(TableNames.SWITCH).orElse(true);

  private TableNames names = new TableNames("", Map.of());

  public LanceCatalog() {}

  /** Makes this the session's catalog {@code lance}, unless that is set or switched off. */
  static void register(SparkSession spark) {
    SQLConf conf = spark.sessionState().conf();
    boolean enabled = SWITCH.get(Map.of(SWITCH.key(), conf.getConfString(SWITCH.key(), "")));
    // Only the extension's parser can keep a database of this name apart from the catalog.
    if (enabled
        && !conf.contains(LanceOptions.PATH_CATALOG)
        && (Extended.has(spark)
            || !spark.sessionState().catalog().databaseExists(TableNames.DEFAULT_CATALOG))) {
      conf.setConfString(LanceOptions.PATH_CATALOG, LanceCatalog.class.getName());
    }
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    if (name.equalsIgnoreCase(Catalogs.SESSION)) {
      throw new UsageException(
          "As the session catalog, use %s.".formatted(LanceSessionCatalog.class.getName()));
    }
    SecretOptions.hide(SQLConf.get());
    LanceExtension.addHooks();
    names = new TableNames(name, options.asCaseSensitiveMap());
  }

  @Override
  public TableNames names() {
    return names;
  }

  @Override
  public String name() {
    return names.catalog();
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return read(table, Ref.LATEST);
  }

  @Override
  public Table loadTable(Identifier table, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    return MergeSchemaWrites.prepare(
        SparkSession.active(), tableOf(load(table, Ref.LATEST), SparkTable.Access.NAMED));
  }

  @Override
  public Table loadTable(Identifier table, String version) throws NoSuchTableException {
    return read(table, Ref.numberOrTag(version));
  }

  @Override
  public Table loadTable(Identifier table, long epochMicros) throws NoSuchTableException {
    return read(table, TimeTravel.asOf(epochMicros));
  }

  @Override
  public boolean tableExists(Identifier table) {
    return names.find(table).filter(TableHandle::exists).isPresent();
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return names.namespaces().stream()
        .flatMap(own -> own.catalog().tables(own.require(namespace)).stream())
        .map(name -> Identifier.of(namespace, name))
        .toArray(Identifier[]::new);
  }

  @Override
  public Table createTable(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    StagedTable staged = stageCreate(table, schema, partitions, properties);
    try {
      staged.commitStagedChanges();
    } catch (RuntimeException e) {
      staged.abortStagedChanges();
      throw e;
    }
    return latest(names.find(table).orElseThrow());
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

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    TableHandle handle = names.find(table).orElseThrow(() -> new NoSuchTableException(table));
    TableEdit.run(handle, List.of(changes));
    return latest(handle);
  }

  @Override
  public boolean dropTable(Identifier table) {
    if (names.isPath(table.name())) {
      throw new UsageException(
          "DROP TABLE is not supported on a Lance path. Remove the folder instead.");
    }
    if (names.namespaces().filter(own -> own.drop(table)).isPresent()) {
      return true;
    } else if (names.find(table).isPresent()) {
      throw new UsageException("%s is a branch. Use ALTER TABLE ... DROP BRANCH.".formatted(table));
    }
    return false;
  }

  @Override
  public boolean purgeTable(Identifier table) {
    return dropTable(table);
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw new UsageException(
        "A Lance table cannot be renamed in this catalog. Copy it with CREATE TABLE ... AS SELECT.");
  }

  private Table read(Identifier table, Ref ref) throws NoSuchTableException {
    try {
      return ref instanceof Ref.Latest
          ? CachedNames.refreshOlderThan(
              SparkSession.active(), tableOf(load(table, ref), SparkTable.Access.NAMED))
          : tableOf(load(table, ref), SparkTable.Access.TIME_TRAVEL);
    } catch (NoSuchTableException e) {
      if (!name().equals(TableNames.DEFAULT_CATALOG)) {
        throw e;
      }
      // Spark would swallow this one, try the name as a file source, and report that Lance is none.
      throw Unchecked.raise(
          new AnalysisException(
              e.getErrorClass(), ScalaCollections.toScalaMap(e.getMessageParameters())));
    }
  }

  private Snapshot load(Identifier table, Ref ref) throws NoSuchTableException {
    // A user may have replaced the session's hooks since.
    LanceExtension.addHooks();
    return names
        .find(table)
        .flatMap(found -> found.find(ref))
        .orElseThrow(() -> new NoSuchTableException(table));
  }

  private static Table latest(TableHandle table) {
    return tableOf(table.latest(), SparkTable.Access.NAMED);
  }

  private static SparkTable tableOf(Snapshot snapshot, SparkTable.Access access) {
    return new SparkTable(SparkSession.active(), snapshot.table()::snapshot, snapshot, access);
  }

  private StagedTable stage(
      Identifier table,
      StructType schema,
      Transform[] partitions,
      Map<String, String> properties,
      WriteMode mode) {
    if (properties.containsKey(TableCatalog.PROP_LOCATION)) {
      throw new UsageException(
          "A table in the catalog '%s' is in the folder that its name gives. Leave out LOCATION, and the option path."
              .formatted(name()));
    }
    String provider = properties.getOrDefault(PROP_PROVIDER, "lance");
    // Without format(), saveAsTable passes on the session's default.
    if (!LanceOptions.isProvider(provider)
        && !(provider.equals(SQLConf.get().defaultDataSourceName()) && Callers.isInSaveAsTable())) {
      throw new UsageException(
          "The catalog '%s' holds only Lance tables, and not %s. Use format(\"lance\"), or USING lance."
              .formatted(name(), provider));
    }
    Catalog.Reservation place = names.reserve(table);
    try {
      return new StagedSparkTable(
          StagedSparkTable.definition(place.table(), schema, partitions, mode, properties),
          place.publish(),
          place.abandon());
    } catch (RuntimeException e) {
      place.abandon().run();
      throw e;
    }
  }
}
