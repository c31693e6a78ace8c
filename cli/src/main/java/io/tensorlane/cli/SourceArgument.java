package io.tensorlane.cli;

import io.tensorlane.format.UsageException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What a command reads: a path, or the built-in sample. */
final class SourceArgument {
  @Parameters(paramLabel = "PATH", description = "A TFRecord file, a folder of them, or a glob.")
  private String path = "";

  @Option(names = "--sample", description = "Read a small sample that is made for the occasion.")
  private boolean sample;

  /** The path in the form that Spark's {@code load} takes. */
  String resolve(SparkSession spark) throws IOException {
    if (sample) {
      return literal(SampleData.writeTemporary(spark));
    } else if (path.isEmpty()) {
      throw new UsageException("The path is empty.");
    }
    // Spark takes every path as a glob, but the name of a file that exists means that file.
    return new File(path).exists() ? literal(Path.of(path)) : path;
  }

  private static String literal(Path local) {
    return "file:" + local.toAbsolutePath().toString().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
  }
}
