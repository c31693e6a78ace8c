package io.tensorlane.cli;

import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Starts Spark for a command, and stops it. */
final class Sessions implements AutoCloseable {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "spark.app.name", "tensorlane",
          "spark.serializer", "org.apache.spark.serializer.KryoSerializer",
          "spark.ui.showConsoleProgress", "false",
          // A cast that loses its value is an error on Spark 3.5 too.
          "spark.sql.ansi.enabled", "true",
          // Spark's 4,096 rows would not fit if they held images.
          "spark.sql.parquet.columnarReaderBatchSize", "512",
          "spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");

  private @Nullable SparkSession session;

  /** The session that spark-submit has configured, or else an embedded one on loopback. */
  SparkSession start(Map<String, String> settings, boolean verbose) {
    if (!verbose) {
      QuietLogging.silence();
    }
    SparkConf conf = new SparkConf();
    settings.forEach(conf::set);
    DEFAULTS.forEach(conf::setIfMissing);
    if (!conf.contains("spark.master")) {
      conf.setMaster("local[*]").setIfMissing("spark.driver.host", "127.0.0.1");
    }
    if (conf.get("spark.master").startsWith("local")) {
      conf.setIfMissing("spark.ui.enabled", "false");
    }
    session = getOrCreate(conf);
    return session;
  }

  /** Spark 4's usual builder takes over half a second to find this one by Scala's reflection. */
  private static SparkSession getOrCreate(SparkConf conf) {
    try {
      Class<?> classic = Class.forName("org.apache.spark.sql.classic.SparkSession$Builder");
      Object builder = classic.getConstructor().newInstance();
      classic.getMethod("config", SparkConf.class).invoke(builder, conf);
      return (SparkSession) classic.getMethod("getOrCreate").invoke(builder);
    } catch (InvocationTargetException e) {
      return ExceptionUtils.rethrow(e.getCause());
    } catch (ReflectiveOperationException spark3) {
      return SparkSession.builder().config(conf).getOrCreate();
    }
  }

  @Override
  public void close() {
    if (session != null) {
      session.stop();
    }
  }
}
