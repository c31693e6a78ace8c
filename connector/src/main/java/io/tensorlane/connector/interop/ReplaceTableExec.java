package io.tensorlane.connector.interop;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * {@code saveAsTable} over a table that exists. Spark's own command drops that table before it
 * writes. This one writes under a temporary name, and drops the old table only then.
 */
public final class ReplaceTableExec extends JavaCommandExec {
  private static final long serialVersionUID = 1L;

  private final CreateDataSourceTableAsSelectCommand create;
  private final CatalogTable table;

  /** Empty unless this is an overwrite of a table that exists. */
  public static Optional<SparkPlan> of(CreateDataSourceTableAsSelectCommand create) {
    return create.mode() == SaveMode.Overwrite
            && SparkSession.active()
                .sessionState()
                .catalog()
                .tableExists(create.table().identifier())
        ? Optional.of(new ReplaceTableExec(create))
        : Optional.empty();
  }

  private ReplaceTableExec(CreateDataSourceTableAsSelectCommand create) {
    this.create = create;
    this.table = create.table();
  }

  @Override
  protected void perform(SparkSession session) throws IOException, AnalysisException {
    SessionCatalog catalog = session.sessionState().catalog();
    CatalogTable old = catalog.getTableMetadata(table.identifier());
    boolean managed = isManaged(table);
    Path given = new Path(managed ? catalog.defaultTablePath(old.identifier()) : table.location());
    FileSystem files =
        given.getFileSystem(
            session.sessionState().newHadoopConfWithOptions(table.storage().properties()));
    Path folder = files.makeQualified(given);
    boolean inOldFolder =
        isManaged(old) && (folder + "/").startsWith(new Path(old.location()) + "/");
    StructType columns;
    if (managed) {
      if (!inOldFolder) {
        catalog.validateTableLocation(table);
      }
      Path staging = folder.suffix("-new-" + UUID.randomUUID());
      boolean complete = false;
      try {
        columns = write(session, staging);
        complete = true;
      } finally {
        if (!complete) {
          discard(files, staging);
        }
      }
      catalog.dropTable(old.identifier(), true, false);
      if ((files.exists(folder) && !files.delete(folder, false))
          || !files.rename(staging, folder)) {
        throw new IOException(
            "The new rows of %s are in %s, which could not be renamed to %s."
                .formatted(old.qualifiedName(), staging, folder));
      }
    } else {
      columns = write(session, folder);
      if (inOldFolder) {
        EarlyDrop.makeExternal(catalog.externalCatalog(), old);
      }
      catalog.dropTable(old.identifier(), true, false);
    }
    catalog.createTable(CaseClasses.replace(at(folder), table.schema(), columns), false, false);
    if (table.partitionColumnNames().nonEmpty()
        && session.sessionState().conf().manageFilesourcePartitions()) {
      session.catalog().recoverPartitions(old.identifier().quotedString());
    }
    session.catalog().refreshByPath(folder.toString());
  }

  /** Gives the schema that Spark stores for these rows. */
  private StructType write(SparkSession session, Path folder) throws AnalysisException {
    TableIdentifier name = table.identifier();
    TableIdentifier temporary =
        name.copy(
            "tensorlane_" + UUID.randomUUID().toString().replace('-', '_'),
            name.database(),
            name.catalog());
    CatalogTable external =
        CaseClasses.replace(
            CaseClasses.replace(at(folder), name, temporary),
            table.tableType(),
            CatalogTableType.EXTERNAL());
    SessionCatalog catalog = session.sessionState().catalog();
    try {
      new CreateDataSourceTableAsSelectCommand(
              external, create.mode(), create.query(), create.outputColumnNames())
          .run(session);
      return catalog.getTableRawMetadata(temporary).schema();
    } finally {
      catalog.dropTable(temporary, true, false);
    }
  }

  private CatalogTable at(Path folder) {
    CatalogStorageFormat storage = table.storage();
    // The location comes first, and an absent one is the same object as the other absent fields.
    Iterator<Object> location = List.<Object>of(Option.apply(folder.toUri())).iterator();
    return CaseClasses.replace(
        table,
        storage,
        CaseClasses.copy(storage, field -> location.hasNext() ? location.next() : field));
  }

  private static boolean isManaged(CatalogTable table) {
    return table.tableType().equals(CatalogTableType.MANAGED());
  }

  private static void discard(FileSystem files, Path staging) {
    try {
      files.delete(staging, true);
    } catch (IOException e) {
      LoggerFactory.getLogger(ReplaceTableExec.class).warn("{} could not be removed.", staging, e);
    }
  }
}
