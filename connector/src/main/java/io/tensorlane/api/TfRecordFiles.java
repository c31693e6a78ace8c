package io.tensorlane.api;

import io.tensorlane.connector.tfrecord.DamageSurvey;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** What can be done with TFRecord files beyond reading and writing rows. */
public final class TfRecordFiles {
  private TfRecordFiles() {}

  /**
   * Checks the framing, the checksums and the protobuf encoding of every record, in a Spark job.
   *
   * @param path what {@code load} would take
   * @param options read options. With {@code recordType=ByteArray} a record may hold anything.
   * @return one result for each file that is not empty, in the order of their paths
   */
  public static List<FileCheck> check(
      SparkSession spark, String path, Map<String, String> options) {
    return DamageSurvey.run(spark, path, options);
  }
}
