package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.api.TfRecordFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TfdsTest extends SparkTestBase {
  private static final String ROWS =
      "SELECT id, id % 2 = 0 even, array(array(id), array()) lists, IF(id < 4, 'train', 'test') split FROM range(0, 6, 1, 2)";

  @ParameterizedTest
  @EnumSource(Route.class)
  @Tag("smoke")
  void aSplitOpensNoOtherSplitsFiles(Route route) throws IOException {
    use(route);
    export(ROWS).save(path());
    assertThat(json(load())).containsExactlyInAnyOrderElementsOf(json(spark.sql(ROWS)));
    Files.writeString(
        folder.resolve("toy-test.tfrecord-00000-of-00001"),
        "x".repeat((int) Files.size(folder.resolve("toy-test.tfrecord-00000-of-00001"))));

    assertThat(ids(load().where("split = 'train'"))).isEqualTo(range(4));
    assertThat(ids(reader().option("split", "train").load(path()))).isEqualTo(range(4));
    assertThat(
            ids(spark.sql("SELECT id FROM tfrecord.`%s` WHERE split <> 'test'".formatted(folder))))
        .isEqualTo(range(4));
    assertThat(json(reader().load(path() + "/*train*").select("split").distinct()))
        .containsExactly("{'split':'train'}");
    assertThatThrownBy(() -> reader().option("split", "dev").load(path()).count())
        .hasMessageContainingAll("'dev'", "[test, train]");
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void aMissingShardFailsTheReadsOfItsSplit(Route route) throws IOException {
    use(route);
    export(ROWS).save(path());
    Files.delete(folder.resolve("toy-test.tfrecord-00000-of-00001"));
    Files.writeString(folder.resolve("dataset_statistics.json"), "{}");

    assertThat(messages(catchThrowable(() -> load().count())))
        .contains("toy-test.tfrecord-00000-of-00001", "missing");
    assertThat(messages(catchThrowable(() -> load("id BIGINT").count()))).contains("missing");
    assertThat(load().where("split = 'train'").count()).isEqualTo(4);
    assertThat(reader().option("ignoreMissingFiles", true).load(path()).count()).isEqualTo(4);
  }

  @Test
  void aCheckFindsAShardThatWasCutBetweenRecords() throws IOException {
    export("SELECT 1 id FROM range(0, 2, 1, 1)").save(path());
    Path shard = folder.resolve("toy-train.tfrecord-00000-of-00001");
    Files.write(shard, Arrays.copyOf(Files.readAllBytes(shard), (int) Files.size(shard) / 2));
    assertThat(TfRecordFiles.check(spark, path(), Map.of()).get(0).firstFaults())
        .singleElement()
        .asString()
        .contains("1 records", "says 2");
  }

  @Test
  void aTablesReadersDoNotShareTheirSplit() {
    export(ROWS).partitionBy("split").save(path());
    spark.sql("CREATE TABLE toy_splits USING tfrecord LOCATION '%s'".formatted(folder));
    try {
      assertThat(spark.table("toy_splits").count()).isEqualTo(6);
      assertThat(ids(spark.read().option("split", "test").table("toy_splits")))
          .containsExactly(4L, 5L);
      assertThat(spark.table("toy_splits").where("split IS NOT NULL").count()).isEqualTo(6);
    } finally {
      spark.sql("DROP TABLE toy_splits");
    }
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void theEarlierFormOfFeaturesGivesShapesAndLabels(Route route) throws IOException {
    use(route);
    shard(
        "SELECT array(1F, 2F, 3F, 4F) `steps/action`, array(1) `steps/label`, -1L hash, 'own' split",
        """
        {'type': 'P.features_dict.FeaturesDict', 'content': {
          'split': {'type': 'P.text_feature.Text', 'content': {}},
          'hash': {'type': 'P.tensor_feature.Tensor', 'content': {'shape': [], 'dtype': 'uint64'}},
          'steps': {'type': 'P.sequence_feature.Sequence', 'content': {'length': null, 'feature':
            {'type': 'P.features_dict.FeaturesDict', 'content': {
              'action': {'type': 'P.tensor_feature.Tensor', 'content': {'shape': [2], 'dtype': 'float32'}},
              'label': {'type': 'P.class_label_feature.ClassLabel', 'content': {'num_classes': 2}}}}}}}}""");
    Files.writeString(folder.resolve("steps-label.labels.txt"), "no\r\nyes\r\n");

    assertThat(json(load()))
        .containsExactly(
            "{'hash':18446744073709551615,'split':'own','steps/action':[[1.0,2.0],[3.0,4.0]],'steps/label':[1],'source_split':'train'}");
    assertThat(load().schema().apply("steps/label").metadata().getStringArray("label_names"))
        .containsExactly("no", "yes");
    assertThat(json(load(load().schema().toDDL()))).isEqualTo(json(load()));
    assertThat(json(load("`steps/action` ARRAY<FLOAT>")))
        .containsExactly("{'steps/action':[1.0,2.0,3.0,4.0]}");
    assertThat(json(reader().option("storedSchema", false).load(path())))
        .containsExactly(
            "{'hash':-1,'split':'own','steps/action':[1.0,2.0,3.0,4.0],'steps/label':1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'dimensions': ['2']}, 'dtype': 'int64'                          | 3 values, which do not fit the shape [2]
      {'dimensions': ['-7']}, 'dtype': 'int64'                         | is not a length
      {'dimensions': ['99999', '99999']}, 'dtype': 'int64'             | more values than a record can hold
      {'dimensions': ['3']}, 'dtype': 'int64', 'encoding': 'zlib'      | 3 values, which do not fit the shape []
      {'dimensions': ['3']}, 'dtype': 'int64',,                        | features.json: the JSON is malformed in line 1
      """)
  void featuresThatDoNotFitAreAnError(String tensor, String cause) throws IOException {
    shard(
        "SELECT array(1, 2, 3) a",
        "{'pythonClassName': 'D', 'featuresDict': {'features': {'a': {'tensor': {'shape': %s}}}}}"
            .formatted(tensor));
    assertThat(messages(catchThrowable(() -> load().collectAsList()))).contains(cause);
  }

  @ParameterizedTest
  @ValueSource(ints = {40, 100_000})
  void deepFeaturesAreRefused(int depth) throws IOException {
    shard(
        "SELECT 1 a",
        "{'pythonClassName': 'S', 'sequence': {'feature': ".repeat(depth)
            + "{}"
            + "}}".repeat(depth));
    assertThatThrownBy(this::load)
        .hasMessageContaining("features.json")
        .hasMessageFindingMatch("(?i)nest");
  }

  @Test
  void aShardIsNotTakenForALicense() throws IOException {
    export(ROWS).option("tfdsName", "license_plates").save(path());
    Files.delete(folder.resolve("dataset_info.json"));
    Files.writeString(folder.resolve("LICENSE"), "Apache-2.0");
    assertThat(ids(load())).isEqualTo(range(6));
  }

  @Test
  void aCustomFeatureOrAnAddedFileIsInferred() throws IOException {
    shard("SELECT 1 a", "{'pythonClassName': 'my.Feature', 'jsonFeature': {'json': '{}'}}");
    assertThat(json(load())).containsExactly("{'a':1,'split':'train'}");
    export("SELECT true a").mode("overwrite").save(path());
    append("SELECT 7 a");
    assertThat(json(load())).containsExactlyInAnyOrder("{'a':1}", "{'a':7}");
  }

  @Test
  void aWriteAddsSplitsOrReplacesAllOrChangesNothing() throws IOException {
    String all = "SELECT id, IF(id = 0, NULL, 'x') note FROM range(%d, 4, 1, 1)";
    export(all.formatted(0)).option("maxRecordsPerFile", 3).mode("append").save(path());
    export(all.formatted(3))
        .option("split", "test")
        .option("daliIndex", true)
        .mode("append")
        .save(path());
    List<String> names = names();
    assertThat(names)
        .contains("toy-train.tfrecord-00001-of-00002", "toy-test.tfrecord-00000-of-00001.idx");

    assertThatThrownBy(() -> export(all.formatted(0)).save(path()))
        .hasMessageContaining("already exists");
    assertThatThrownBy(() -> export(all.formatted(0)).mode("append").save(path()))
        .hasMessageContaining("'train' already");
    assertThatThrownBy(() -> export("SELECT 'one' id, 'dev' split").mode("append").save(path()))
        .hasMessageContaining("[id, note]");
    assertThatThrownBy(
            () -> export(ROWS).option("compression", "gzip").mode("overwrite").save(path()))
        .hasMessageContaining("uncompressed");
    assertThat(
            messages(
                catchThrowable(
                    () -> export("SELECT 1 id, '../up' split").mode("overwrite").save(path()))))
        .contains("'../up'");
    export(ROWS).mode("ignore").save(path());
    assertThat(names()).isEqualTo(names);
    assertThat(json(load().where("id IN (0, 3)")))
        .containsExactlyInAnyOrder(
            "{'id':0,'split':'train'}",
            "{'id':3,'note':'x','split':'train'}",
            "{'id':3,'note':'x','split':'test'}");

    writer(load().where("id = 3").repartition(1))
        .option("tfds", true)
        .mode("overwrite")
        .save(path());
    assertThat(names())
        .filteredOn(name -> name.startsWith("toy"))
        .containsExactly("toy-test.tfrecord-00000-of-00001", "toy-train.tfrecord-00000-of-00001");
    assertThat(ids(load())).containsExactly(3L, 3L);
  }

  private DataFrameWriter<Row> export(String query) {
    return writer(spark.sql(query))
        .option("tfds", true)
        .option("tfdsName", "toy")
        .mode(folder.toFile().list().length == 0 ? "overwrite" : "error");
  }

  private void shard(String query, String features) throws IOException {
    append(query);
    Files.move(dataFiles(folder).get(0), folder.resolve("toy-train.tfrecord-00000-of-00001"));
    Files.writeString(
        folder.resolve("features.json"),
        features.replace('\'', '"').replace("P.", "tensorflow_datasets.core.features."));
  }

  private List<String> names() {
    return Stream.of(folder.toFile().list()).sorted().toList();
  }

  private String path() {
    return folder.toString();
  }
}
