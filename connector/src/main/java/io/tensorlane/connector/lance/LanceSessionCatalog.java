package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.catalog.SessionSource;
import io.tensorlane.connector.lance.catalog.TableNames;
import io.tensorlane.connector.lance.interop.MergeSchemaWrites;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.options.TimeTravel;
import io.tensorlane.connector.lance.table.SnapshotSource;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Ref;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.DelegatingCatalogExtension;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.V1Table;

/**
 * For {@code spark.sql.catalog.spark_catalog}, where Delta has its own. The session catalog's Lance
 * tables then have time travel and branches, and on Spark 3.5 all statements. Other tables stay as
 * they are.
 */
public final class LanceSessionCatalog extends DelegatingCatalogExtension {
  public LanceSessionCatalog() {}

  @Override
  public Table loadTable(Identifier name) throws NoSuchTableException {
    SparkSession spark = SparkSession.active();
    Optional<SnapshotSource> branch = branch(name);
    if (branch.isPresent()) {
      return MergeSchemaWrites.prepare(
          spark,
          new SparkTable(
              spark, branch.get(), branch.get().load(Ref.LATEST), SparkTable.Access.NAMED));
    }
    Table table = super.loadTable(name);
    Optional<SessionSource> older =
        table instanceof V1Table ? SessionSource.listedAs(spark, name) : Optional.empty();
    if (older.isEmpty()) {
      return table;
    }
    LanceExtension.prepare(spark);
    return MergeSchemaWrites.prepare(spark, older.get().table());
  }

  @Override
  public Table loadTable(Identifier name, String version) throws NoSuchTableException {
    Optional<Table> own = at(name, Ref.numberOrTag(version));
    return own.isPresent() ? own.get() : super.loadTable(name, version);
  }

  @Override
  public Table loadTable(Identifier name, long epochMicros) throws NoSuchTableException {
    Optional<Table> own = at(name, TimeTravel.asOf(epochMicros));
    return own.isPresent() ? own.get() : super.loadTable(name, epochMicros);
  }

  private Optional<Table> at(Identifier name, Ref ref) {
    return branch(name)
        .or(() -> lanceTable(name).map(table -> table::snapshot))
        .map(
            source ->
                new SparkTable(
                    SparkSession.active(),
                    source,
                    source.load(ref),
                    SparkTable.Access.TIME_TRAVEL));
  }

  private Optional<SnapshotSource> branch(Identifier name) {
    return TableNames.branchIn(name)
        .filter(any -> !isListed(name))
        .flatMap(
            branch ->
                TableNames.tablesOfBranch(name, name()).stream()
                    .flatMap(table -> lanceTable(table).stream())
                    .findFirst()
                    .map(table -> table.branches().require(branch)::snapshot));
  }

  private Optional<TableHandle> lanceTable(Identifier name) {
    return isListed(name)
        ? SessionSource.listedAs(SparkSession.active(), name)
            .map(table -> Locations.of(table.spark(), table.options()))
        : Optional.empty();
  }

  private boolean isListed(Identifier name) {
    return name.namespace().length == 1
        && namespaceExists(name.namespace())
        && super.tableExists(name);
  }
}
