package io.tensorlane.connector.tfrecord;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** One task's counts for the scan's node in the Spark UI. */
public final class ScanMetrics implements Serializable {
  private static final long serialVersionUID = 1L;

  static final String DROPPED_DESCRIPTION = "malformed records dropped";

  private long files;
  private long records;
  private long recordBytes;
  private long dropped;

  /** Spark makes each metric anew from its class name, so each needs a public class. */
  abstract static class Sum extends CustomSumMetric {
    private final String name;
    private final String description;

    Sum(String name, String description) {
      this.name = name;
      this.description = description;
    }

    @Override
    public final String name() {
      return name;
    }

    @Override
    public final String description() {
      return description;
    }
  }

  public static final class FilesRead extends Sum {
    public FilesRead() {
      super("filesRead", "files read");
    }
  }

  public static final class RecordsRead extends Sum {
    public RecordsRead() {
      super("recordsRead", "records read");
    }
  }

  public static final class RecordBytesRead extends Sum {
    public RecordBytesRead() {
      super("recordBytesRead", "record bytes read");
    }
  }

  public static final class RecordsDropped extends Sum {
    public RecordsDropped() {
      super("malformedRecordsDropped", DROPPED_DESCRIPTION);
    }
  }

  private record Value(String name, long value) implements CustomTaskMetric {
    /** Spark 4.2 and later would add up the readers of a task, but each gives the task's total. */
    @SuppressWarnings({"unused", "EffectivelyPrivate"})
    public CustomTaskMetric mergeWith(CustomTaskMetric other) {
      return other.value() > value ? other : this;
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
    CustomMetric[] metrics = supported();
    long[] counts = {files, records, recordBytes, dropped};
    CustomTaskMetric[] values = new CustomTaskMetric[metrics.length];
    Arrays.setAll(values, i -> new Value(metrics[i].name(), counts[i]));
    return values;
  }
}
