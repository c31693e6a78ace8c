package io.tensorlane.api;

import io.tensorlane.connector.detect.FormatDetector;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The formats that Tensorlane tells apart. Later releases may add more. */
public enum DataFormat {
  TFRECORD,
  LANCE,
  PARQUET,
  /** One JSON object on each line. */
  JSON,
  /** Values between commas or another separator. No content tells it. */
  CSV,
  /** One row for each file, such as a picture. No content tells it. */
  FILES;

  /**
   * Finds the format of a file, a folder or a glob from its content. Empty if no file there is of
   * one of these formats.
   *
   * @param options read options, of which {@code pathGlobFilter} and Hadoop's settings count
   * @throws java.io.FileNotFoundException if nothing is at the path
   */
  public static Optional<DataFormat> detect(
      SparkSession spark, String path, Map<String, String> options) throws IOException {
    return new FormatDetector(spark, options).detect(path);
  }

  /** The name that Spark's {@code format(...)} takes, but for {@link #FILES}. */
  public String shortName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
