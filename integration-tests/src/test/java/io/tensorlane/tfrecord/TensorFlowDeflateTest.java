package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.support.Python;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Python's TensorFlow reads the output of the connector's own deflate encoder. */
@EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
class TensorFlowDeflateTest extends SparkTestBase {
  @Test
  void readsStoredBlocksOurCodesAndZlibsInOneFile() throws Exception {
    List<byte[]> records = records();
    Dataset<Row> rows = spark.createDataset(records, Encoders.BINARY()).toDF().coalesce(1);
    List<String> arguments = new ArrayList<>();
    for (String compression : List.of("GZIP", "ZLIB")) {
      Path target = folder.resolve(compression);
      writer(rows)
          .option("recordType", "ByteArray")
          .option("compression", compression)
          .save(target.toString());
      arguments.addAll(List.of(compression, dataFiles(target).get(0).toString()));
    }
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    records.forEach(digest::update);
    String expected = records.size() + " " + HexFormat.of().formatHex(digest.digest());

    assertThat(Python.run(folder, "digest_records.py", arguments.toArray(String[]::new)).lines())
        .containsExactly(expected, expected);
  }

  /** Noise is stored, Examples get our codes, and consecutive numbers make zlib take over. */
  private static List<byte[]> records() {
    Random random = new Random(1);
    List<byte[]> records = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      byte[] noise = new byte[100_000];
      random.nextBytes(noise);
      records.add(noise);
    }
    for (int i = 0; i < 5000; i++) {
      records.add(ReferenceFiles.withId(random.nextLong()).toByteArray());
    }
    ByteBuffer numbers = ByteBuffer.allocate(2 << 20);
    while (numbers.hasRemaining()) {
      numbers.putInt(numbers.position() / Integer.BYTES);
    }
    records.add(numbers.array());
    return records;
  }
}
