package io.tensorlane.api;

import io.tensorlane.connector.tfrecord.DamageSurvey;
import io.tensorlane.connector.tfrecord.StoredSchemas;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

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
    return check(spark, List.of(path), options);
  }

  /** The same for several paths. */
  public static List<FileCheck> check(
      SparkSession spark, List<String> paths, Map<String, String> options) {
    return DamageSurvey.run(spark, paths, options);
  }

  /**
   * The schema that an export or TensorFlow Datasets left beside the files. Empty if a read would
   * have to infer one.
   */
  public static Optional<StructType> storedSchema(
      SparkSession spark, List<String> paths, Map<String, String> options) {
    return StoredSchemas.at(spark, paths, options);
  }
}
