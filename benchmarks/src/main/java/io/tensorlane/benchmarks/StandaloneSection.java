package io.tensorlane.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;

/**
 * What the sections that need no contestants share: a JVM of their own with the shipped jar, and a
 * local Spark.
 */
final class StandaloneSection {
  private StandaloneSection() {}

  /** The main class takes a folder and the scale, and prints its own table. */
  static void run(Class<?> main, String jar, List<String> jvmOptions, Path parent, double scale)
      throws IOException {
    Path folder = Files.createTempDirectory(parent, "tensorlane-benchmark");
    List<String> command = WorkerProcess.javaCommand(main, List.of(jar), jvmOptions, folder);
    command.addAll(List.of(folder.toString(), Double.toString(scale)));
    try {
      if (new ProcessBuilder(command).inheritIO().start().onExit().join().exitValue() != 0) {
        throw new IOException(main.getSimpleName() + " failed; its error is above");
      }
    } finally {
      FileUtil.fullyDelete(folder.toFile());
    }
  }

  static SparkSession spark(int slots) {
    return SparkSession.builder()
        .master("local[" + slots + "]")
        // So that a batch of images fits the heap.
        .config("spark.sql.parquet.columnarReaderBatchSize", 512)
        .config("spark.ui.enabled", false)
        .getOrCreate();
  }

  static double millis(Callable<?> work) throws Exception {
    long start = System.nanoTime();
    work.call();
    return (double) (System.nanoTime() - start) / 1e6;
  }
}
