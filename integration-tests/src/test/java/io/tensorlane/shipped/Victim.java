package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.support.Hdfs;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** Data on HDFS for faults to strike. Batch n has the nth run of ids, each with its own text. */
record Victim(SparkSession spark, String format, Path parent) {
  static final int BATCH_ROWS = 8000;
  static final String TEXT =
      "concat_ws('', transform(sequence(1, 8), i -> sha2(concat(id, '-', i), 512)))";

  /** In the second of four tasks, late enough that it has stored more than a block. */
  private static final int PAUSED_ROW = 3700;

  static Victim withFirstBatch(SparkSession spark, String format) throws IOException {
    Victim victim = new Victim(spark, format, Hdfs.folder());
    victim.append(0);
    return victim;
  }

  static String pausedId(int batch, Cluster.Gate gate) {
    return gate.id((long) batch * BATCH_ROWS + PAUSED_ROW);
  }

  /** Any row that is lost, repeated or changed changes this. */
  static String digest(String id) {
    return "concat(count(*), ' rows, ', sum(hash(%s, text)))".formatted(id);
  }

  String path() {
    return parent + "/items." + format;
  }

  /** A regular expression for something in the data's folder, as the NameNode spells it. */
  String inside(String pattern) {
    return new Path(path()).toUri().getPath() + "/" + pattern;
  }

  void append(int batch) {
    spark
        .sql(query(batch, batch + 1, "id"))
        .write()
        .format(format)
        .mode(SaveMode.Append)
        .save(path());
  }

  String[] appendCommand(int batch, String id) {
    return new String[] {"append", format, path(), query(batch, batch + 1, id)};
  }

  String[] digestCommand(String id) {
    return new String[] {"select", format, path(), digest(id)};
  }

  String expectedDigest(int batches) {
    return spark.sql(query(0, batches, "id")).selectExpr(digest("id")).first().getString(0);
  }

  void assertHolds(int batches) {
    assertThat(
            spark.read().format(format).load(path()).selectExpr(digest("id")).first().getString(0))
        .as(format)
        .isEqualTo(expectedDigest(batches));
  }

  private static String query(int firstBatch, int endBatch, String id) {
    return "SELECT %s AS id, %s AS text FROM range(%d, %d, 1, 4)"
        .formatted(id, TEXT, firstBatch * BATCH_ROWS, endBatch * BATCH_ROWS);
  }
}
