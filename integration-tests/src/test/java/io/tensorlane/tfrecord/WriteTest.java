package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.format.UsageException;
import io.tensorlane.support.Warnings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("smoke")
class WriteTest extends SparkTestBase {
  private String target() {
    return folder.resolve("out").toString();
  }

  private Dataset<Row> rows(int count) {
    return spark.range(0, count, 1, 1).selectExpr("id", "int(id % 2) AS p");
  }

  @Test
  void followsTheSaveMode() {
    writer(rows(1)).save(target());
    assertThatThrownBy(() -> writer(rows(2)).save(target())).hasMessageContaining("already exists");
    writer(rows(2)).mode(SaveMode.Ignore).save(target());
    writer(rows(2)).mode(SaveMode.Append).save(target());
    assertThat(ids(reader().load(target()))).containsExactly(0L, 0L, 1L);

    writer(rows(3)).mode(SaveMode.Overwrite).save(target());
    assertThat(ids(reader().load(target()))).isEqualTo(range(3));
  }

  @Test
  void dynamicOverwriteReplacesOnlyThePartitionsThatItWrites() {
    writer(rows(4)).partitionBy("p").save(target());
    Dataset<Row> changed = reader().load(target()).where("p = 1").selectExpr("id * 10 AS id", "p");
    writer(changed)
        .partitionBy("p")
        .option("partitionOverwriteMode", "dynamic")
        .mode(SaveMode.Overwrite)
        .save(target());

    assertThat(ids(reader().load(target()))).containsExactly(0L, 2L, 10L, 30L);
    assertThat(reader().load(target() + "/p=0").columns()).containsExactly("id");
  }

  @Test
  @Tag("smoke")
  void anAppendNeitherPublishesNorDeletesTheFilesOfAnotherJob() throws IOException {
    append("SELECT 0L AS id");
    assertThat(folder.resolve("_temporary")).doesNotExist();
    Path foreign =
        Files.createDirectories(folder.resolve("_temporary/0/task_1_0000_m_000000"))
            .resolve("part-0.tfrecord");
    Files.write(foreign, ReferenceFiles.framesWithIds(5));

    append("SELECT 1L AS id");

    assertThat(ids(load())).containsExactly(0L, 1L);
    assertThat(foreign).exists();
  }

  @Test
  void aChosenCommitterStaysInPlace() throws IOException {
    Files.write(
        Files.createDirectories(folder.resolve("_temporary/0/task_1_0000_m_000009"))
            .resolve("part-0.tfrecord"),
        ReferenceFiles.framesWithIds(1));
    spark
        .conf()
        .set(
            "spark.sql.sources.outputCommitterClass",
            "org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter");

    append("SELECT 1L AS id");

    assertThat(ids(load())).as("Hadoop's own takes all that it finds").containsExactly(0L, 1L);
  }

  @Test
  void maxRecordsPerFileMakesShards() throws IOException {
    writer(rows(10)).option("maxRecordsPerFile", 4).save(target());

    assertThat(dataFiles(folder).stream().map(file -> reader().load(file.toString()).count()))
        .containsExactly(4L, 4L, 2L);
  }

  @ParameterizedTest
  @CsvSource({
    "none, .tfrecord, false",
    "'', .tfrecord, false",
    "GZIP, .tfrecord.gz, false",
    "zlib, .tfrecord.deflate, false",
    "deflate, .tfrecord.deflate, false",
    "zstd, .tfrecord.zst, true",
    "snappy, .tfrecord.snappy, true",
    "org.apache.hadoop.io.compress.DefaultCodec, .tfrecord.deflate, false",
    "org.apache.hadoop.io.compress.BZip2Codec, .tfrecord.bz2, true",
    "org.apache.hadoop.io.compress.Lz4Codec, .tfrecord.lz4, true"
  })
  void compressesAndWarnsIfTensorFlowCannotReadIt(String codec, String suffix, boolean warns)
      throws IOException {
    List<String> warnings =
        Warnings.during(() -> writer(rows(20_000)).option("compression", codec).save(target()));

    assertThat(dataFiles(folder)).singleElement().asString().endsWith(suffix);
    assertThat(ids(reader().load(target())).equals(range(20_000))).isTrue();
    assertThat(warnings)
        .hasSize(warns ? 1 : 0)
        .allMatch(warning -> warning.contains("TensorFlow cannot read"));
  }

  /** A codec that the connector cannot know, and so finds by its suffix. */
  public static final class PrefixedCodec extends org.apache.hadoop.io.compress.DefaultCodec {
    @Override
    public String getDefaultExtension() {
      return ".prefixed";
    }

    @Override
    public org.apache.hadoop.io.compress.CompressionOutputStream createOutputStream(
        OutputStream out) throws IOException {
      out.write(0);
      return super.createOutputStream(out);
    }

    @Override
    public org.apache.hadoop.io.compress.CompressionInputStream createInputStream(InputStream in)
        throws IOException {
      in.skipNBytes(1);
      return super.createInputStream(in);
    }
  }

  @Test
  void anyOtherHadoopCodecGoesByItsSuffix() {
    spark.conf().set("io.compression.codecs", PrefixedCodec.class.getName());
    splitInto(100);
    writer(rows(100)).option("codec", PrefixedCodec.class.getName()).save(target());

    assertThat(ids(reader().load(target()))).isEqualTo(range(100));
  }

  @ParameterizedTest
  @CsvSource({"gzip, 0, 9", "zlib, 0, 9", "zstd, -7, 19"})
  void aHigherLevelGivesASmallerFile(String codec, int low, int high) throws IOException {
    for (int level : new int[] {low, high}) {
      writer(rows(5000))
          .option("codec", codec)
          .option("compressionLevel", level)
          .save(folder.resolve(level == low ? "a" : "b").toString());
    }
    assertThat(Files.size(dataFiles(folder).get(1)))
        .isLessThan(Files.size(dataFiles(folder).get(0)));
  }

  @Test
  void withoutAnOptionHadoopsSettingsDecide() throws IOException {
    spark.conf().set("mapreduce.output.fileoutputformat.compress", true);
    spark
        .conf()
        .set(
            "mapreduce.output.fileoutputformat.compress.codec",
            "org.apache.hadoop.io.compress.GzipCodec");
    writer(rows(1)).save(folder.resolve("a").toString());
    writer(rows(1)).option("compression", "none").save(folder.resolve("b").toString());

    assertThat(dataFiles(folder.resolve("a"))).singleElement().asString().endsWith(".tfrecord.gz");
    assertThat(dataFiles(folder.resolve("b"))).singleElement().asString().endsWith(".tfrecord");
  }

  @Test
  void theSameRowsGiveTheSameBytes() throws IOException {
    writer(rows(100)).option("compression", "gzip").save(folder.resolve("a").toString());
    writer(rows(100)).option("compression", "gzip").save(folder.resolve("b").toString());

    assertThat(dataFiles(folder).get(0)).hasSameBinaryContentAs(dataFiles(folder).get(1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id | compression | gzpi | gzpi",
        "id | codec | java.lang.String | Hadoop codec",
        "id | compressionLevel | 3 | take a level",
        "id | recordType | Sequence | SequenceExample",
        "id | recordType | ByteArray | one binary column",
        "id | writeLocality | local | shared file system",
        "id | featureLists | nope | nope",
        "map(1, 2) AS m | codec | none | map_entries",
        "array(array(id)) AS nested | codec | none | recordType=SequenceExample"
      })
  void aMistakeFailsBeforeAnyFileIsMadeOrDeleted(
      String column, String option, String value, String remedy) {
    DataFrameWriter<Row> mistaken =
        writer(rows(1).selectExpr(column)).option(option, value).mode(SaveMode.Overwrite);

    assertThatThrownBy(() -> mistaken.save(target()))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(remedy);
    assertThat(folder).isEmptyDirectory();

    writer(rows(2)).save(target());
    assertThatThrownBy(() -> mistaken.save(target())).isInstanceOf(UsageException.class);
    assertThat(ids(reader().load(target()))).isEqualTo(range(2));
  }

  @Test
  void aSessionThatIsNotTheActiveOneIsCheckedToo() {
    Dataset<Row> other = spark.newSession().range(1).toDF();

    assertThatThrownBy(
            () ->
                writer(other).option("compression", "gzip").option("codec", "zlib").save(target()))
        .hasMessageContaining("disagree");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource
  void refusesToOverwriteWhatItReads(Route route) {
    use(route);
    writer(rows(2)).save(target());

    assertThatThrownBy(
            () -> writer(reader().load(target())).mode(SaveMode.Overwrite).save(target()))
        .hasMessageContaining("Cannot overwrite");
    writer(reader().load(target())).mode(SaveMode.Overwrite).save(folder.resolve("ou").toString());
    assertThat(ids(reader().load(target()))).isEqualTo(range(2));
  }

  @Test
  void aValueThatCannotBeWrittenFailsTheJobAndLeavesNoFile() throws IOException {
    Dataset<Row> rows =
        spark.range(0, 100, 1, 2).selectExpr("array(id, IF(id = 99, NULL, 0)) AS ids");

    assertThat(messages(catchThrowable(() -> writer(rows).save(target()))))
        .contains("column 'ids'", "element 1 is null");
    assertThat(reader().schema(rows.schema()).load(target()).count()).isZero();
  }
}
