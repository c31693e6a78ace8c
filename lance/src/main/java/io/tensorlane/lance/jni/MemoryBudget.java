package io.tensorlane.lance.jni;

import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;

/**
 * How Lance's work shares the memory outside the heap. The caches are for the whole JVM, and the
 * rest is for each running task.
 */
public final class MemoryBudget {
  /** The rows that a task has read or decoded ahead. */
  public static final long READ_BYTES = 24 << 20;

  /** The values that Lance holds back until they fill a page. */
  public static final long WRITE_BYTES = 24 << 20;

  /** How far the process may grow before what was freed goes back to the system. */
  static final long FREED_BYTES = 32 << 20;

  private static final long LEAST_CACHE_BYTES = 160 << 20;

  /** Spark's least, which the JVM itself needs. */
  private static final long LEAST_OVERHEAD_BYTES = 384 << 20;

  private MemoryBudget() {}

  /** For the indexes and the files' metadata of all open tables. */
  public static long cacheBytes() {
    SparkEnv spark = SparkEnv.get();
    return spark == null ? LEAST_CACHE_BYTES : cacheBytes(spark.conf(), spark.executorId());
  }

  /** It grows by a quarter of what the overhead has beyond its least. */
  static long cacheBytes(SparkConf conf, String executor) {
    String memory = executor.equals("driver") ? "spark.driver.memory" : "spark.executor.memory";
    double byDefault =
        (double) conf.getSizeAsMb(memory, "1g") * conf.getDouble(memory + "OverheadFactor", 0.1);
    long overhead = conf.getSizeAsMb(memory + "Overhead", Long.toString((long) byDefault)) << 20;
    return LEAST_CACHE_BYTES + Math.max(0, overhead - LEAST_OVERHEAD_BYTES) / 4;
  }
}
