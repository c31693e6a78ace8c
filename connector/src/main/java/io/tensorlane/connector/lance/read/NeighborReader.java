package io.tensorlane.connector.lance.read;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/** One search, which an executor repeats for many queries. */
public final class NeighborReader implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TaskScan scan;
  private final LancePartition table;

  NeighborReader(TaskScan scan, LancePartition table) {
    this.scan = scan;
    this.table = table;
  }

  /** The nearest row comes first. */
  public List<InternalRow> read(List<Float> query) {
    TaskScan search =
        new TaskScan(
            scan.version(),
            scan.request().nearestTo(query),
            scan.projection(),
            scan.batchRows(),
            scan.widthVaries());
    List<InternalRow> rows = new ArrayList<>();
    try (RowReader reader = new RowReader(new TaskBatches(search, table))) {
      while (reader.next()) {
        rows.add(reader.get().copy());
      }
    }
    return rows;
  }
}
