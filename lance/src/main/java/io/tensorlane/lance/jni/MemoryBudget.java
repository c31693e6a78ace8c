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
  public static final long WRITE_BYTES = 16 << 20;

  /** How far the process may grow before what was freed goes back to the system. */
  static final long FREED_BYTES = 64 << 20;

  /** The same during a write, which needs the room for itself. */
  static final long FREED_BYTES_IN_WRITE = 16 << 20;

  private static final long LEAST_CACHE_BYTES = 160 << 20;

  private static final long MAX_FILE_METADATA_BYTES = 64 << 20;

  /** Lance's list of a file's blocks takes about a hundredth of the file. */
  private static final int FILE_BYTES_A_METADATA_BYTE = 64;

  /** Spark's least, which the JVM itself needs. */
  private static final long LEAST_OVERHEAD_BYTES = 384 << 20;

  private MemoryBudget() {}

  /** For the indexes and the files' metadata of all open tables. */
  public static long cacheBytes() {
    SparkEnv spark = SparkEnv.get();
    return spark == null ? LEAST_CACHE_BYTES : cacheBytes(spark.conf(), spark.executorId());
  }

  public static long indexCacheBytes() {
    return cacheBytes() * 3 / 4;
  }

  /** A version and its views each have such a cache. */
  public static long metadataCacheBytes() {
    return cacheBytes() / 8;
  }

  /**
   * For scans of fragments of up to this size. A running task holds its fragment's metadata in any
   * case, and would read all of it again for each window if the cache had no room for it.
   */
  public static long metadataCacheBytes(long fragmentBytes) {
    SparkEnv spark = SparkEnv.get();
    int cores = Runtime.getRuntime().availableProcessors();
    return metadataCacheBytes(
        fragmentBytes, spark == null ? cores : spark.conf().getInt("spark.executor.cores", cores));
  }

  static long metadataCacheBytes(long fragmentBytes, int tasks) {
    return Math.max(
        metadataCacheBytes(),
        tasks * Math.min(MAX_FILE_METADATA_BYTES, fragmentBytes / FILE_BYTES_A_METADATA_BYTE));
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
