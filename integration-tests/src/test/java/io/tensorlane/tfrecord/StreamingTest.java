package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("smoke")
class StreamingTest extends SparkTestBase {
  @TempDir Path output;
  @TempDir Path checkpoint;

  @Test
  void aRestartedStreamCopiesEachRowOnce() throws Exception {
    append("SELECT id, string(id) AS text FROM range(0, 4, 1, 2)");
    copyNewFiles();
    append("SELECT id FROM range(4, 6, 1, 1)");
    copyNewFiles();
    // A file that the sink did not commit is not part of its output.
    Files.write(output.resolve("part-stray.tfrecord"), ReferenceFiles.framesWithIds(1));

    assertThat(ids(reader().load(output.toString()))).isEqualTo(range(6));
    assertThat(
            reader()
                .schema("id bigint, text string NOT NULL")
                .load(output.toString())
                .where("text IS NULL")
                .count())
        .isEqualTo(2);
    assertThat(dataFiles(output).stream().filter(file -> file.toString().endsWith(".gz")))
        .hasSize(3);
  }

  private void copyNewFiles() throws Exception {
    spark
        .readStream()
        .format("tfrecord")
        .schema("id bigint, text string")
        .option("maxFilesPerTrigger", 1)
        .load(folder.toString())
        .writeStream()
        .format("tfrecords")
        .option("compression", "gzip")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start(output.toString())
        .awaitTermination();
  }
}
