package io.tensorlane.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.connector.interop.ScalaCollections;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One local Spark for all tests, with a new session and an empty folder for each. */
public abstract class LocalSparkTest {
  private static final SparkSession ROOT =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.session.timeZone", "Asia/Kolkata")
          .config("spark.sql.warehouse.dir", "warehouse-" + UUID.randomUUID())
          .getOrCreate();

  protected final SparkSession spark = ROOT.newSession();

  @TempDir protected Path folder;

  @BeforeEach
  protected void activateSession() {
    SparkSession.setActiveSession(spark);
  }

  protected static List<String> json(Dataset<Row> rows) {
    return rows.toJSON().collectAsList().stream().map(row -> row.replace('"', '\'')).toList();
  }

  protected static List<Long> ids(Dataset<Row> rows) {
    return rows.selectExpr("bigint(id)").as(Encoders.LONG()).collectAsList().stream()
        .sorted()
        .toList();
  }

  protected static List<Long> range(long count) {
    return LongStream.range(0, count).boxed().toList();
  }

  /** Runs the query and gives its first scan. */
  protected SparkPlan runScan(Dataset<Row> query) {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    query.collectAsList();
    return ScalaCollections.toList(query.queryExecution().executedPlan().collectLeaves()).stream()
        .filter(BatchScanExec.class::isInstance)
        .findFirst()
        .orElseThrow();
  }

  /** All messages of a failure. On the file format's route, Spark 4 puts its own on top. */
  protected static String messages(Throwable failure) {
    assertThat(failure).isNotNull();
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .map(Throwable::getMessage)
        .collect(Collectors.joining("\n"));
  }
}
