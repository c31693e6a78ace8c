package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.scan.SumMetric;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** One task's counts for the scan's node in the Spark UI. */
public final class LanceMetrics {
  long fragments;
  long batches;
  long rows;
  long bytes;
  long tableOpens;

  public static final class FragmentsRead extends SumMetric {
    public FragmentsRead() {
      super("fragmentsRead", "fragments and slices read");
    }
  }

  public static final class BatchesRead extends SumMetric {
    public BatchesRead() {
      super("batchesRead", "batches read");
    }
  }

  public static final class RowsRead extends SumMetric {
    public RowsRead() {
      super("rowsRead", "rows returned by Lance");
    }
  }

  public static final class BytesRead extends SumMetric {
    public BytesRead() {
      super("lanceBytesRead", "bytes read");
    }
  }

  public static final class TableOpens extends SumMetric {
    public TableOpens() {
      super("tableOpens", "times the table was opened");
    }
  }

  LanceMetrics() {}

  static CustomMetric[] supported() {
    return new CustomMetric[] {
      new FragmentsRead(), new BatchesRead(), new RowsRead(), new BytesRead(), new TableOpens()
    };
  }

  CustomTaskMetric[] totals() {
    return SumMetric.totals(supported(), fragments, batches, rows, bytes, tableOpens);
  }
}
