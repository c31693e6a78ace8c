package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.scan.SumMetric;
import java.io.Serializable;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** One task's counts for the scan's node in the Spark UI. */
public final class ScanMetrics implements Serializable {
  private static final long serialVersionUID = 1L;

  static final String DROPPED_DESCRIPTION = "malformed records dropped";

  private long files;
  private long records;
  private long recordBytes;
  private long dropped;

  public static final class FilesRead extends SumMetric {
    public FilesRead() {
      super("filesRead", "files read");
    }
  }

  public static final class RecordsRead extends SumMetric {
    public RecordsRead() {
      super("recordsRead", "records read");
    }
  }

  public static final class RecordBytesRead extends SumMetric {
    public RecordBytesRead() {
      super("recordBytesRead", "record bytes read");
    }
  }

  public static final class RecordsDropped extends SumMetric {
    public RecordsDropped() {
      super("malformedRecordsDropped", DROPPED_DESCRIPTION);
    }
  }

  ScanMetrics() {}

  static CustomMetric[] supported() {
    return new CustomMetric[] {
      new FilesRead(), new RecordsRead(), new RecordBytesRead(), new RecordsDropped()
    };
  }

  void countFile() {
    files++;
  }

  void countRecord(int bytes) {
    records++;
    recordBytes += bytes;
  }

  void countDrop() {
    dropped++;
  }

  CustomTaskMetric[] values() {
    return SumMetric.totals(supported(), files, records, recordBytes, dropped);
  }
}
