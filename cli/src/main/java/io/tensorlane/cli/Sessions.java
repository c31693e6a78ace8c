package io.tensorlane.cli;

import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Starts Spark for a command. */
final class Sessions {
  private Sessions() {}

  /** The session that spark-submit has configured, or else an embedded one on loopback. */
  static SparkSession start() {
    SparkConf conf = new SparkConf().setIfMissing("spark.app.name", "tensorlane");
    if (!conf.contains("spark.master")) {
      conf.setMaster("local[*]")
          .set("spark.ui.enabled", "false")
          .set("spark.driver.host", "127.0.0.1");
    }
    return SparkSession.builder().config(conf).getOrCreate();
  }
}
