package io.tensorlane.connector.scan;

import java.util.Arrays;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/**
 * A count in the Spark UI. Spark makes each anew from its class name, so each needs a public class.
 */
public abstract class SumMetric extends CustomSumMetric {
  private final String name;
  private final String description;

  protected SumMetric(String name, String description) {
    this.name = name;
    this.description = description;
  }

  /** One task's totals, in the order of the metrics. */
  public static CustomTaskMetric[] totals(CustomMetric[] metrics, long... counts) {
    CustomTaskMetric[] totals = new CustomTaskMetric[metrics.length];
    Arrays.setAll(totals, i -> new Total(metrics[i].name(), counts[i]));
    return totals;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String description() {
    return description;
  }

  private record Total(String name, long value) implements CustomTaskMetric {
    /** Spark 4.2 and later would add up the readers of a task, but each gives the task's total. */
    @SuppressWarnings({"unused", "EffectivelyPrivate"})
    public CustomTaskMetric mergeWith(CustomTaskMetric other) {
      return other.value() > value ? other : this;
    }
  }
}
