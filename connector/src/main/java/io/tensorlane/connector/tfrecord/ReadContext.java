package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/** What the driver has in hand while it plans a read. */
record ReadContext(
    SparkSession session, Map<String, String> given, Configuration hadoop, ReadOptions options) {

  static ReadContext of(SparkSession session, Map<String, String> given) {
    Configuration hadoop =
        session.sessionState().newHadoopConfWithOptions(ScalaCollections.toScalaMap(given));
    return new ReadContext(session, given, hadoop, ReadOptions.parse(session, given, hadoop));
  }

  /** The options may hold credentials. */
  @Override
  public String toString() {
    return "ReadContext";
  }
}
