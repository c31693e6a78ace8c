package io.tensorlane.cli;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.Providers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** A small made-up dataset with the kinds of feature that training data has. */
final class SampleData {
  private static final int ROWS = 1000;

  private SampleData() {}

  /** Writes it as TFRecord, to a folder that is removed when the JVM exits. */
  static Path writeTemporary(SparkSession spark) throws IOException {
    Path folder = Files.createTempDirectory("tensorlane-sample");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtil.fullyDelete(folder.toFile())));
    spark
        .range(0, ROWS, 1, 1)
        .selectExpr(
            "transform(sequence(0, pmod(hash(id, 2), 6)), i -> bigint(pmod(hash(id, i), 1000))) AS clicked_items",
            "element_at(array('de', 'jp', 'br', 'in', NULL), pmod(hash(id, 1), 5) + 1) AS country",
            "transform(sequence(1, 8), i -> float(pmod(hash(i, id), 201) / 100 - 1)) AS embedding",
            "id",
            "bigint(pmod(hash(id), 2)) AS label",
            "unhex(md5(string(id))) AS thumbnail")
        .write()
        .format(Providers.of(DataFormat.TFRECORD))
        .mode(SaveMode.Append)
        .save("file:" + folder);
    return folder;
  }
}
