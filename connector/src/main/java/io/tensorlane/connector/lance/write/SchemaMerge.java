package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * Gives a table the columns and struct fields that some rows have and it lacks, in a commit of its
 * own.
 */
public final class SchemaMerge {
  private SchemaMerge() {}

  public static List<TableChange> changes(StructType table, StructType given) {
    List<TableChange> changes = new ArrayList<>();
    TypeChanges.findNewFields(
        table, given, List.of(), SQLConf.get().caseSensitiveAnalysis(), changes);
    return changes;
  }

  /**
   * For the option {@code mergeSchema}, where the write's own commit cannot do it. Gives the table
   * as it is then.
   */
  public static Snapshot before(WriteRequest write, Snapshot table, boolean isAppend) {
    if (!LanceOptions.MERGE_SCHEMA.get(write.options())) {
      return table;
    }
    List<TableChange> changes = changes(table.columns(), write.columns());
    // An append adds whole columns in its commit, unless row ids are stable.
    if (isAppend && !changes.isEmpty() && !table.hasStableRowIds()) {
      changes.removeIf(change -> ((TableChange.AddColumn) change).fieldNames().length == 1);
    }
    if (changes.isEmpty()) {
      return table;
    }
    TableEdit.run(
        table.table(),
        changes,
        ColumnStorage.of(write.options())
            .applyTo(write.columns(), SQLConf.get().caseSensitiveAnalysis()));
    return table.table().latest();
  }
}
