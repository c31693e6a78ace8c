package io.tensorlane.connector.lance.catalog;

import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.read.DeclaredSchema;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.lance.table.StagedSparkTable;
import io.tensorlane.connector.lance.write.LanceWrite;
import io.tensorlane.connector.lance.write.PartitionTerms;
import io.tensorlane.connector.lance.write.TableEdit;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.snapshot.TableProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The session catalog, for one statement on a Lance table. By itself that catalog tells a source of
 * no CREATE or ALTER, and replaces a table by dropping it first.
 */
@SuppressWarnings(
    "deprecation") // The forms that take columns are the ones that every Spark line calls.
record SessionTables(SparkSession spark, TableCatalog session) implements StagingTableCatalog {
  @Override
  public Table createTable(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties) {
    Table registered = register(table, columns, properties);
    try {
      Map<String, String> options = entry(table).options();
      TableHandle handle = Locations.of(spark, options);
      StructType declared = entry(table).metadata().schema();
      if (columns.length > 0 && !handle.exists()) {
        LanceWrite.writeEmpty(
            StagedSparkTable.definition(
                handle, declared.asNullable(), partitions, WriteMode.CREATE_IF_ABSENT, properties));
      }
      Snapshot found = handle.latest();
      DeclaredSchema.check(declared, found, spark.sessionState().conf().caseSensitiveAnalysis());
      if (partitions.length > 0
          && !Partitioning.of(found.fields())
              .isGivenBy(
                  PartitionTerms.of(partitions),
                  spark.sessionState().conf().caseSensitiveAnalysis())) {
        throw new UsageException(
            "The Lance table at %s has the partitions %s. Leave out PARTITIONED BY."
                .formatted(handle, Partitioning.of(found.fields())));
      }
      return registered;
    } catch (RuntimeException e) {
      session.dropTable(table);
      throw e;
    }
  }

  /** The name comes first, because Spark refuses a new managed table whose folder holds files. */
  @Override
  public StagedTable stageCreate(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties) {
    return stageNew(table, columns, partitions, properties, WriteMode.CREATE);
  }

  @Override
  public StagedTable stageReplace(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties)
      throws NoSuchTableException {
    if (branch(table).isEmpty() && !tableExists(table)) {
      throw new NoSuchTableException(table);
    }
    return stageCreateOrReplace(table, columns, partitions, properties);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, Column[] columns, Transform[] partitions, Map<String, String> properties) {
    Optional<TableHandle> branch = branch(table);
    if (branch.isPresent()) {
      return new StagedSparkTable(replacement(branch.get(), columns, partitions, properties));
    } else if (!tableExists(table)) {
      return stageNew(table, columns, partitions, properties, WriteMode.REPLACE);
    }
    CatalogTable old = entry(table).metadata();
    String path = properties.get(PROP_LOCATION);
    if (isLance(old) && (path == null || isSameFolder(path, old))) {
      Map<String, String> options = entry(table).options();
      options.putAll(properties);
      TableHandle handle = Locations.of(spark, options);
      Map<String, String> before = propertiesAt(handle);
      return new StagedSparkTable(
          replacement(handle, columns, partitions, properties),
          () -> {
            copyDefinition(table, handle, before);
            entry(table).setOptions(StagedSparkTable.optionsAmong(properties));
          },
          () -> {});
    } else if (path == null || old.storage().locationUri().isEmpty() || overlap(path, old)) {
      throw new UsageException(
          "%s cannot be replaced here without removing its data before the new rows are complete. Give a LOCATION apart from its own, or drop it first."
              .formatted(table));
    }
    Map<String, String> options = new HashMap<>(properties);
    options.put(LanceOptions.PATH, folder(path).toString());
    return new StagedSparkTable(
        replacement(Locations.of(spark, options), columns, partitions, properties),
        () -> {
          session.dropTable(table);
          register(table, columns, properties);
        },
        () -> {});
  }

  /** The Lance table first, since it is the one that may refuse. */
  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    List<TableChange> shared =
        Stream.of(changes)
            .filter(
                change ->
                    !(change instanceof TableChange.SetProperty set
                        && StagedSparkTable.isSparksOrSecret(set.property())))
            .toList();
    Optional<TableHandle> branch = branch(table);
    if (branch.isPresent()) {
      TableEdit.run(branch.get(), shared);
      return loadTable(table);
    } else if (!shared.isEmpty()) {
      SessionSource source = open(table);
      TableEdit.runUnlessDone(source.prepareWrite(source.load(Ref.LATEST)).table(), shared);
    }
    List<TableChange> ofColumns =
        shared.stream().filter(TableChange.ColumnChange.class::isInstance).toList();
    if (!ofColumns.isEmpty()) {
      entry(table).setColumns(listedAfter(table, ofColumns));
    }
    return session.alterTable(
        table,
        Stream.of(changes)
            .filter(change -> !ofColumns.contains(change))
            .toArray(TableChange[]::new));
  }

  /** The table's columns, but for those that the name has left out so far. */
  private StructType listedAfter(Identifier table, List<TableChange> changes) {
    Set<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    listed.addAll(List.of(entry(table).metadata().schema().fieldNames()));
    for (TableChange change : changes) {
      if (change instanceof TableChange.AddColumn add) {
        listed.add(add.fieldNames()[0]);
      } else if (change instanceof TableChange.RenameColumn rename) {
        listed.add(rename.newName());
      }
    }
    return SparkSchemas.of(
        open(table).load(Ref.LATEST).fields().stream()
            .filter(column -> listed.contains(column.getName()))
            .toList());
  }

  /** With no columns listed, so that it opens whatever the Lance table has. */
  SessionSource open(Identifier table) {
    Map<String, String> options = entry(table).options();
    return new SessionSource(
        spark,
        options,
        Locations.of(spark, options).exists()
            ? new StructType()
            : entry(table).metadata().schema());
  }

  /** The metastore does not list a branch. Only our session catalog knows one. */
  private Optional<TableHandle> branch(Identifier name) {
    try {
      return TableNames.branchIn(name).isPresent() && loadTable(name) instanceof SparkTable table
          ? table.loadedVersion().map(TableVersion::table).filter(handle -> !handle.isMain())
          : Optional.empty();
    } catch (NoSuchTableException absent) {
      return Optional.empty();
    }
  }

  /** A rename moves a managed table's folder, and branches know its files by their full path. */
  void requireMovable(Identifier table) {
    if (branch(table).isPresent()) {
      throw new UsageException("%s is a branch, which cannot be renamed.".formatted(table));
    }
    TableHandle handle = Locations.of(spark, entry(table).options());
    if (entry(table).metadata().tableType().equals(CatalogTableType.MANAGED())
        && handle.exists()
        && !handle.branches().list().isEmpty()) {
      throw new UsageException(
          "%s cannot be renamed, because that moves its folder and would break its branches. Drop them first, or create a view."
              .formatted(table));
    }
  }

  static boolean isLance(CatalogTable table) {
    return table.provider().exists(LanceOptions::isProvider);
  }

  private StagedTable stageNew(
      Identifier table,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties,
      WriteMode mode) {
    register(table, columns, properties);
    try {
      TableHandle handle = Locations.of(spark, entry(table).options());
      if (mode == WriteMode.CREATE && handle.exists()) {
        throw new UsageException(
            "%s cannot be created from a query, because there is a Lance table at %s already. To add to it, register it with CREATE TABLE without AS SELECT, and then INSERT. To replace its rows, use CREATE OR REPLACE TABLE."
                .formatted(table, handle));
      }
      Map<String, String> before = propertiesAt(handle);
      return new StagedSparkTable(
          replacement(handle, columns, partitions, properties).inMode(mode),
          () -> copyDefinition(table, handle, before),
          () -> session.dropTable(table));
    } catch (RuntimeException e) {
      session.dropTable(table);
      throw e;
    }
  }

  private static WriteRequest replacement(
      TableHandle handle,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties) {
    return StagedSparkTable.definition(
        handle,
        CatalogV2Util.v2ColumnsToStructType(columns).asNullable(),
        partitions,
        WriteMode.REPLACE,
        properties);
  }

  /** The metastore is told of no partitions, which it would take for folders. */
  private Table register(Identifier table, Column[] columns, Map<String, String> properties) {
    try {
      return session.createTable(table, columns, new Transform[0], properties);
    } catch (AnalysisException e) {
      throw Unchecked.raise(e);
    }
  }

  /** Lists the columns and properties that a write has left the Lance table with. */
  private void copyDefinition(Identifier table, TableHandle handle, Map<String, String> before) {
    Schema written = handle.latest().schema();
    entry(table).setColumns(SparkSchemas.of(written.getFields()));
    Map<String, String> after = TableProperties.of(written);
    try {
      session.alterTable(
          table,
          Stream.concat(
                  before.keySet().stream().map(TableChange::removeProperty),
                  after.entrySet().stream()
                      .map(set -> TableChange.setProperty(set.getKey(), set.getValue())))
              .toArray(TableChange[]::new));
    } catch (NoSuchTableException e) {
      throw Unchecked.raise(e);
    }
  }

  private static Map<String, String> propertiesAt(TableHandle handle) {
    return handle
        .find(Ref.LATEST)
        .map(table -> TableProperties.of(table.schema()))
        .orElse(Map.of());
  }

  private boolean isSameFolder(String path, CatalogTable table) {
    return folder(path).equals(new Path(table.location()));
  }

  private boolean overlap(String path, CatalogTable table) {
    String one = folder(path) + "/";
    String other = new Path(table.location()) + "/";
    return one.startsWith(other) || other.startsWith(one);
  }

  /** Spark has qualified the location, and spells it as a path. */
  private static Path folder(String path) {
    return new Path(CatalogUtils.stringToURI(path));
  }

  private SessionEntry entry(Identifier table) {
    return new SessionEntry(spark, table);
  }

  @Override
  public String name() {
    return session.name();
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {}

  @Override
  public Set<TableCatalogCapability> capabilities() {
    return session.capabilities();
  }

  @Override
  public boolean tableExists(Identifier table) {
    return session.tableExists(table);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    return session.loadTable(table);
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    return session.listTables(namespace);
  }

  @Override
  public boolean dropTable(Identifier table) {
    return session.dropTable(table);
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    session.renameTable(from, to);
  }

  // Spark 3.5 demands these four, and calls only those above.

  @Override
  public Table createTable(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    throw new UnsupportedOperationException();
  }

  @Override
  public StagedTable stageCreate(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    throw new UnsupportedOperationException();
  }

  @Override
  public StagedTable stageReplace(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    throw new UnsupportedOperationException();
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    throw new UnsupportedOperationException();
  }
}
