package io.tensorlane.connector.interop;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.DropTableEvent;
import org.apache.spark.sql.catalyst.catalog.DropTablePreEvent;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEvent;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEventListener;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import scala.Option;

/**
 * Undoes the drop with which {@code saveAsTable} begins an overwrite on Spark 3.5 and the first
 * releases of 4.0 and 4.1, so that {@link ReplaceTableExec} finds the old table whole.
 *
 * <p>That drop comes before there is any plan. Spark has by then only made an instance of the
 * write's source, and tells the catalog's listeners. Neither call says what it is for, so the stack
 * has to. Where it looks otherwise, nothing is changed.
 */
public final class EarlyDrop implements ExternalCatalogEventListener {
  /** Enough to reach the writer from either call. */
  private static final int FRAMES = 24;

  /** Whether the writer that this thread used last has one of our formats. */
  private static final ThreadLocal<Boolean> WRITES_OURS = ThreadLocal.withInitial(() -> false);

  private static final ThreadLocal<Entry> DROPPED = new ThreadLocal<>();

  private record Entry(CatalogTable table, List<CatalogTablePartition> partitions) {}

  private final ExternalCatalog catalog;

  private EarlyDrop(ExternalCatalog catalog) {
    this.catalog = catalog;
  }

  /** Spark makes every source to ask for its name, and then the write's own once more. */
  public static void sourceWasMade() {
    List<String> callers = Callers.nearest(FRAMES);
    if (callers.stream().noneMatch(caller -> caller.endsWith("DataFrameWriter.lookupV2Provider"))) {
      return;
    }
    boolean chosen = callers.stream().noneMatch(caller -> caller.endsWith(".lookupDataSource"));
    WRITES_OURS.set(chosen);
    if (chosen && callers.stream().anyMatch(EarlyDrop::isSaveAsTable)) {
      listenTo(SparkSession.active().sharedState().externalCatalog());
    }
  }

  /** The drop of an external table leaves its files. */
  static void makeExternal(ExternalCatalog catalog, CatalogTable table) {
    if (table.tableType().equals(CatalogTableType.MANAGED())) {
      catalog.alterTable(
          CaseClasses.replace(table, table.tableType(), CatalogTableType.EXTERNAL()));
    }
  }

  @Override
  public void onEvent(ExternalCatalogEvent event) {
    if (event instanceof DropTablePreEvent drop) {
      DROPPED.remove();
      if (WRITES_OURS.get() && isDropOfWriter()) {
        CatalogTable table = catalog.getTable(drop.database(), drop.name());
        List<CatalogTablePartition> partitions =
            table.partitionColumnNames().isEmpty()
                ? List.of()
                : ScalaCollections.toList(
                    catalog.listPartitions(drop.database(), drop.name(), Option.empty()));
        makeExternal(catalog, table);
        DROPPED.set(new Entry(table, partitions));
      }
    } else if (event instanceof DropTableEvent drop && DROPPED.get() != null) {
      Entry dropped = DROPPED.get();
      DROPPED.remove();
      catalog.createTable(dropped.table, false);
      if (!dropped.partitions.isEmpty()) {
        catalog.createPartitions(
            drop.database(), drop.name(), ScalaCollections.toSeq(dropped.partitions), false);
      }
    }
  }

  private static synchronized void listenTo(ExternalCatalogWithListener catalog) {
    if (catalog.listeners().stream().noneMatch(EarlyDrop.class::isInstance)) {
      catalog.addListener(new EarlyDrop(catalog.unwrapped()));
    }
  }

  private static boolean isDropOfWriter() {
    return Callers.nearest(FRAMES).stream()
        .dropWhile(caller -> !caller.endsWith("SessionCatalog.dropTable"))
        .dropWhile(caller -> caller.endsWith(".dropTable"))
        .limit(1)
        .anyMatch(EarlyDrop::isSaveAsTable);
  }

  private static boolean isSaveAsTable(String caller) {
    return caller.startsWith("org.apache.spark.sql.") && caller.contains(".DataFrameWriter.saveAs");
  }
}
