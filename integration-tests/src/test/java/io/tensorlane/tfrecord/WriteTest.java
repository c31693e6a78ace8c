package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.format.UsageException;
import io.tensorlane.support.Warnings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

  @ParameterizedTest
  @CsvSource({
    "gzip, , BEST_SPEED, '', 1, 0",
    "zlib, , eight, '', 8, 0",
    "gzip, 3, NO_COMPRESSION, '', 3, 0",
    "gzip, , '', HUFFMAN_ONLY, -1, 2",
    "zlib, , FIVE, FILTERED, 5, 1",
    "zlib, , TWO, RLE, 2, 0"
  })
  void aChosenLevelOrStrategyGoesToZlib(
      String codec, String option, String level, String strategy, int zlibLevel, int zlibStrategy)
      throws IOException {
    spark.conf().set("zlib.compress.level", level);
    spark.conf().set("zlib.compress.strategy", strategy);
    writer(rows(5000))
        .option("codec", codec)
        .option("compressionLevel", option == null ? "" : option)
        .save(folder.resolve("a").toString());
    writer(rows(5000)).save(folder.resolve("b").toString());

    Deflater zlib = new Deflater(zlibLevel, /* nowrap= */ true);
    zlib.setStrategy(zlibStrategy);
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(expected, zlib)) {
      out.write(Files.readAllBytes(dataFiles(folder).get(1)));
    } finally {
      zlib.end();
    }
    byte[] file = Files.readAllBytes(dataFiles(folder).get(0));
    int header = codec.equals("gzip") ? 10 : 2;
    assertThat(Arrays.copyOfRange(file, header, header + expected.size()))
        .isEqualTo(expected.toByteArray());
  }

  @Test
  void aMisspeltZlibSettingIsRefused() {
    spark.conf().set("zlib.compress.level", "BEST_SPED");

    assertThatThrownBy(() -> writer(rows(1)).option("codec", "gzip").save(target()))
        .hasMessageContainingAll("zlib.compress.level", "BEST_SPED", "BEST_SPEED");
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

  @ParameterizedTest
  @ValueSource(strings = {"022", "077", "002"})
  void permissionsAndTheSuccessMarkerAreAsForParquet(String umask) throws IOException {
    spark.conf().set("fs.file.impl.disable.cache", true);
    spark.conf().set("fs.permissions.umask-mode", umask);
    // Folders inherit the set-group-ID bit, by which a team shares files.
    Files.setAttribute(folder, "unix:mode", 02775);
    Map<String, List<String>> modes = new HashMap<>();
    for (String format : List.of("tfrecord", "parquet")) {
      Path target = folder.resolve(format);
      spark
          .sql("SELECT 1 id, 2 day")
          .write()
          .format(format)
          .partitionBy("day")
          .save(target.toString());
      modes.put(format, new ArrayList<>());
      for (Path path :
          List.of(
              target,
              target.resolve("day=2"),
              dataFiles(target).get(0),
              target.resolve("_SUCCESS"),
              target.resolve("._SUCCESS.crc"))) {
        modes.get(format).add(Integer.toOctalString((int) Files.getAttribute(path, "unix:mode")));
      }
    }

    assertThat(modes.get("tfrecord")).isEqualTo(modes.get("parquet"));
  }

  @Test
  void theSuccessMarkerCanBeTurnedOff() throws IOException {
    writer(rows(1))
        .option("mapreduce.fileoutputcommitter.marksuccessfuljobs", false)
        .save(target());

    assertThat(dataFiles(folder)).hasSize(1);
    assertThat(Path.of(target(), "_SUCCESS")).doesNotExist();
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
        "id | replaceWhere | id = 1 | partitionOverwriteMode=dynamic",
        "id | replace_wher | id = 1 | does not support",
        "id | txnAppId | job | land once",
        "id | partitionOverwiteMode | dynamic | Did you mean",
        "id | featureLists | nope | nope",
        "array() AS m | codec | none | Cast",
        "id | split | train | only with tfds=true"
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
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "1700000050.5D AS v | v | 1700000050.5 would read back as 1700000000",
        "1700000000.25D AS v | v | 1700000000.25 would read back as 1700000000",
        "-16777217D AS v | v | -16777217 would read back as -16777216",
        "123456789012BD AS v | v | 123456789012 would read back as 123456790528",
        "CAST(99999999.99 AS decimal(10,2)) AS v | v | 99999999.99 would read back as 100000000.00",
        "CAST(0.1 AS decimal(38,18)) AS v | v | would read back as 0.100000001490116120",
        "array(1D, 16777217D) AS v | v | 16777217",
        "named_struct('a', 16777217BD) AS v | v/a | 16777217",
        "array(named_struct('a', 16777217D)) AS v | v/a | 16777217",
        "array(array(16777217BD)) AS v | v | 16777217"
      })
  void aNumberThatAFloatWouldChangeIsRefused(String value, String column, String change) {
    DataFrameWriter<Row> writer =
        writer(rows(1).selectExpr(value)).option("recordType", "SequenceExample");

    assertThat(messages(catchThrowable(() -> writer.save(target()))))
        .contains("column '" + column + "'", change, "to bigint, to string, or to float");
  }

  @Test
  void soIsOneInAVector() {
    StructType schema = new StructType().add("v", SQLDataTypes.VectorType());
    for (Vector vector :
        List.of(
            Vectors.dense(1, 16777217),
            Vectors.sparse(3, new int[] {1}, new double[] {16777217}))) {
      Dataset<Row> rows = spark.createDataFrame(List.of(RowFactory.create(vector)), schema);

      assertThat(messages(catchThrowable(() -> writer(rows).mode(SaveMode.Append).save(target()))))
          .contains("column 'v'", "16777217 would read back as 16777216");
    }
  }

  @Test
  void ordinaryRoundingAndNumbersThatAFloatHoldsAreWritten() {
    Dataset<Row> rows =
        rows(1)
            .selectExpr(
                "array(0.1D, 16777216.5D, 1700000000D, double('inf'), double('NaN')) AS d",
                "array(99999.99BD, -0.01BD, 16777216BD) AS m",
                "float(1700000050.5D) AS f");

    writer(rows).save(target());

    Row read = reader().schema(rows.schema()).load(target()).first();
    assertThat(read.getList(0))
        .containsExactly(
            (double) 0.1f, 16777216.0, 1700000000.0, Double.POSITIVE_INFINITY, Double.NaN);
    assertThat(read.getList(1)).isEqualTo(rows.first().getList(1));
    assertThat(read.getFloat(2)).isEqualTo(1.7e9f);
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
