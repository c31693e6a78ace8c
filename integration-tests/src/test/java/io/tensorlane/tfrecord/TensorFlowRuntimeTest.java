package io.tensorlane.tfrecord;

import static io.tensorlane.tfrecord.TensorFlowRuntime.values;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.op.io.ParseExample;
import org.tensorflow.op.io.ParseSequenceExample;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TInt64;
import org.tensorflow.types.TString;

class TensorFlowRuntimeTest extends SparkTestBase {
  private final TensorFlowRuntime runtime = new TensorFlowRuntime();

  @AfterEach
  void closeRuntime() {
    runtime.close();
  }

  @ParameterizedTest
  @CsvSource({"none, ''", "gzip, GZIP", "zlib, ZLIB"})
  void tensorFlowParsesWhatWeWrite(String ours, String theirs) throws IOException {
    Dataset<Row> rows =
        spark.sql(
            """
            SELECT * FROM VALUES
              (-9223372036854775808L, array(0.5F, -1F), array(1L, -2L, 300L), array('żó', '')),
              (NULL, array(2F, 3F), array(), NULL),
              (7L, array(4F, 5F), array(9223372036854775807L), array('x'))
            AS t(id, embedding, clicks, words)\
            """);
    writer(rows.coalesce(1))
        .option("compression", ours)
        .mode(SaveMode.Append)
        .save(folder.toString());

    ParseExample parsed =
        runtime.tf.io.parseExample(
            runtime.read(dataFiles(folder).get(0), theirs),
            runtime.names(),
            runtime.names(),
            runtime.names("id", "embedding"),
            runtime.names("clicks", "words"),
            List.of(runtime.tf.constant(-1L), runtime.tf.constant(new float[] {0, 0})),
            0L,
            List.of(),
            List.of(TInt64.class, TString.class),
            List.of(TInt64.class, TInt64.class),
            List.of(Shape.scalar(), Shape.of(2)));

    assertThat(values(parsed.denseValues().get(0))).containsExactly(Long.MIN_VALUE, -1L, 7L);
    assertThat(values(parsed.denseValues().get(1))).containsExactly(0.5f, -1f, 2f, 3f, 4f, 5f);
    assertThat(values(parsed.raggedValues().get(0))).containsExactly(1L, -2L, 300L, Long.MAX_VALUE);
    assertThat(values(parsed.raggedRowSplits().get(0))).containsExactly(0L, 3L, 3L, 4L);
    assertThat(values(parsed.raggedValues().get(1))).containsExactly("żó", "", "x");
    assertThat(values(parsed.raggedRowSplits().get(1))).containsExactly(0L, 2L, 2L, 3L);
  }

  @Test
  void tensorFlowParsesOurSequenceExamples() throws IOException {
    writer(spark.sql("SELECT 5L id, array(array(1F, 2F), array(), array(3F)) frames"))
        .option("recordType", "SequenceExample")
        .mode(SaveMode.Append)
        .save(folder.toString());

    ParseSequenceExample parsed =
        runtime.tf.io.parseSequenceExample(
            runtime.read(dataFiles(folder).get(0), ""),
            runtime.names(),
            runtime.names(),
            runtime.names("id"),
            runtime.names(),
            runtime.names(),
            runtime.names(),
            runtime.names("frames"),
            runtime.tf.constant(new boolean[0]),
            List.of(runtime.tf.constant(-1L)),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(TFloat32.class),
            List.of(TInt64.class),
            ParseSequenceExample.contextDenseShapes(Shape.scalar()));

    assertThat(values(parsed.contextDenseValues().get(0))).containsExactly(5L);
    assertThat(values(parsed.featureListRaggedValues().get(0))).containsExactly(1f, 2f, 3f);
    assertThat(values(parsed.featureListRaggedInnerSplits().get(0)))
        .containsExactly(0L, 2L, 2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GZIP", "ZLIB", "SNAPPY"})
  void weReadWhatTensorFlowWrites(String compression) {
    runtime.write(
        folder.resolve("shard"),
        compression,
        range(30_000).stream().map(id -> ReferenceFiles.withId(id).toByteArray()).toList());
    splitInto(100_000);

    assertThat(ids(load()).equals(range(30_000))).isTrue();
  }
}
