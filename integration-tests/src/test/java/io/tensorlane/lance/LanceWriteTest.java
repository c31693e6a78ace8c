package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.lance.datafile.CheckedFile;
import io.tensorlane.lance.datafile.FileMetadata;
import io.tensorlane.lance.storage.LocalLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

@Tag("smoke")
class LanceWriteTest extends LanceTestBase {
  @ParameterizedTest
  @EnumSource(SaveMode.class)
  void everyModeWorksOnANewPathAndAnExistingOne(SaveMode mode) {
    writer("SELECT id FROM range(0, 3, 1, 4)").mode(mode).save(path());
    assertThat(latestVersion()).isEqualTo(1);
    Throwable failure = catchThrowable(() -> writer("SELECT 3L AS id").mode(mode).save(path()));
    assertThat(failure instanceof AnalysisException).isEqualTo(mode == SaveMode.ErrorIfExists);
    assertThat(ids(load()))
        .isEqualTo(
            mode == SaveMode.Overwrite ? List.of(3L) : range(mode == SaveMode.Append ? 4 : 3));
    assertThat(latestVersion())
        .isEqualTo(mode == SaveMode.Append || mode == SaveMode.Overwrite ? 2 : 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a b", "50%", "a%20b", "#1?x=y", "é😀", "it's", "~t", "[x]*"})
  void takesAPathAsText(String name) {
    Path table =
        folder.resolve(
            name.chars().allMatch(unit -> unit < 128)
                    || "UTF-8".equals(System.getProperty("sun.jnu.encoding"))
                ? name
                : "plain");
    writer("SELECT 0L AS id").save(table.toString());
    writer("SELECT 1L AS id").mode(SaveMode.Append).save("file://" + table + "/");
    assertThat(table.resolve("_versions")).isDirectory();
    assertThat(ids(reader().load(table.toString()))).isEqualTo(range(2));
  }

  @Test
  void writesNoRows() {
    append("SELECT id FROM range(0)");
    append("SELECT id FROM range(0)");
    assertThat(json(load())).isEmpty();
    assertThat(json(load().where("id > 0").selectExpr("count(*) AS n"))).containsExactly("{'n':0}");
    assertThat(latestVersion()).isEqualTo(1);
    append("SELECT id FROM range(2)");
    writer("SELECT 'a' AS text WHERE false").mode(SaveMode.Overwrite).save(path());
    assertThat(load().columns()).containsExactly("text");
    assertThat(load().count()).isZero();
  }

  @Test
  void overwritesFromItselfAndKeepsTheHistory() {
    append("SELECT id FROM range(4)");
    writer(load().where("id > 1").selectExpr("string(id) AS text"))
        .mode(SaveMode.Overwrite)
        .save(path());
    assertThat(json(load())).containsExactly("{'text':'2'}", "{'text':'3'}");
    assertThat(ids(reader().option("version", 1).load(path()))).isEqualTo(range(4));
  }

  @Test
  void anOverwriteMayReorderColumns() {
    append("SELECT 1 AS a, 2 AS b");
    writer("SELECT 20 AS b, 10 AS a").mode(SaveMode.Overwrite).save(path());
    append("SELECT 100 AS a, 200 AS b");
    assertThat(json(load())).containsExactly("{'b':20,'a':10}", "{'b':200,'a':100}");
  }

  @Test
  void aPlanShowsNoCredential() throws Exception {
    List<String> plans = new CopyOnWriteArrayList<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            if (event instanceof SparkListenerSQLExecutionStart start) {
              plans.add(start.physicalPlanDescription());
            }
          }
        };
    spark.sparkContext().addSparkListener(listener);
    writer("SELECT 1 AS id")
        .option("storage.account_key", "hunter2")
        .option("access_key_id", "hunter2")
        .option("storage.region", "somewhere")
        .save(path());
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(listener);
    assertThat(String.join("", plans)).contains("somewhere").doesNotContain("hunter2");
  }

  @Test
  void appendsByNameAtEveryLevel() {
    append("SELECT 1L AS a, 2L AS b, array(named_struct('x', 3, 'y', 4)) AS s, 1.5D AS d");
    append("SELECT array(named_struct('Y', 40L, 'x', 30)) AS s, 20 AS B, 10L AS a, 0.5F AS d");
    append("SELECT 200L AS b, array(named_struct('y', 400)) AS s, null AS d");
    append("SELECT 1000L AS a");
    assertThat(json(load()))
        .containsExactly(
            "{'a':1,'b':2,'s':[{'x':3,'y':4}],'d':1.5}",
            "{'a':10,'b':20,'s':[{'x':30,'y':40}],'d':0.5}",
            "{'b':200,'s':[{'y':400}]}",
            "{'a':1000}");
    assertThat(json(load().where("b IS NULL").select("b", "s"))).containsExactly("{}");
  }

  @Test
  void mergesColumnsInOneCommitAfterOneWasDropped() {
    append(
        "SELECT 1 AS a, named_struct('gone', 2) AS dropped, named_struct('x', array(3)) AS c, 9 AS"
            + " last");
    try (org.lance.Dataset table = sdk()) {
      table.dropColumns(List.of("dropped", "last"));
    }
    append("SELECT named_struct('x', array(30)) AS c, 10 AS a");
    writer("SELECT named_struct('m', map('k', 5)) AS added, 100 AS a, 6 AS more")
        .option("mergeSchema", true)
        .mode(SaveMode.Append)
        .save(path());
    append("SELECT 7 AS more");
    assertThat(latestVersion()).isEqualTo(5);
    assertThat(json(load()))
        .containsExactly(
            "{'a':1,'c':{'x':[3]}}",
            "{'a':10,'c':{'x':[30]}}",
            "{'a':100,'added':{'m':{'k':5}},'more':6}",
            "{'more':7}");
    assertThat(load().select("_fragid").distinct().count()).isEqualTo(4);
  }

  @Test
  void aMergeGivesNoFragmentTheIdOfOneThatAnIndexRemembers() {
    append("SELECT 1L AS id");
    append("SELECT 2L AS id");
    try (org.lance.Dataset table = sdk()) {
      table.createIndex(
          List.of("id"),
          IndexType.BTREE,
          Optional.empty(),
          IndexParams.builder().setScalarIndexParams(ScalarIndexParams.create("btree")).build(),
          true);
      table.delete("id = 2");
    }
    writer("SELECT 3L AS id, 'new' AS text")
        .option("mergeSchema", true)
        .mode(SaveMode.Append)
        .save(path());
    assertThat(ids(load().where("id = 2"))).isEmpty();
    assertThat(ids(load().where("id = 3"))).containsExactly(3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void anAppendUsesTheTablesFormat(String version) {
    writer("SELECT map('a', 1) AS m").option("data_storage_version", version).save(path());
    append("SELECT map('b', cast(null AS int)) AS m");
    try (org.lance.Dataset table = sdk()) {
      assertThat(table.getLanceFileFormatVersion()).isEqualTo(version);
      assertThat(table.getSchema().findField("m").getType() instanceof ArrowType.Map)
          .isEqualTo(version.equals("2.2"));
    }
    assertThat(text(load())).containsExactly("{{a -> 1}}", "{{b -> null}}");
  }

  @Test
  void manyColumnsAreWrittenInSmallerPagesOfOneFile() throws IOException {
    // More than twice what a task may hold back, and a quarter of a page for each column.
    String[] columns =
        IntStream.range(0, 32)
            .mapToObj(
                i -> (i % 2 == 0 ? "nullif(id, %d) c%1$d" : "string(id + %d) c%1$d").formatted(i))
            .toArray(String[]::new);
    Dataset<Row> rows = spark.range(0, 1 << 18, 1, 1).selectExpr(columns);
    writer(rows).save(path());

    try (org.lance.Dataset table = sdk()) {
      assertThat(table.getFragments()).hasSize(1);
      FileMetadata file =
          CheckedFile.of(
                  new TableHandle(new LocalLocation(path())),
                  table.getFragment(0).metadata().getFiles().get(0))
              .metadata()
              .orElseThrow();
      int pages = 0;
      for (int column = 0; column < columns.length; column++) {
        pages += file.pages(column).size();
      }
      assertThat(pages).isBetween(44, 128);
    }
    String digest = "bit_xor(xxhash64(*))";
    assertThat(text(load().selectExpr(digest))).isEqualTo(text(rows.selectExpr(digest)));
  }

  @Test
  void sizesFragmentsByBytes() throws IOException {
    writer("SELECT md5(string(id)) AS text FROM range(0, 700000, 1, 1)")
        .option("max_bytes_per_file", "4m")
        .save(path());
    assertThat(dataFiles()).hasSizeGreaterThan(1);
    assertThat(load().count()).isEqualTo(700_000);
  }

  @Test
  @Tag("long")
  void endsAFileOfManyFieldsAtHalfAGigabyte() {
    Dataset<Row> rows =
        spark
            .range(0, 40_000, 1, 1)
            .selectExpr(
                IntStream.range(0, 16)
                    .mapToObj("aes_encrypt(rpad(id, 1000), '0123456789abcdef') AS c%d"::formatted)
                    .toArray(String[]::new));
    writer(rows).save(path());

    assertThat(load().select("_fragid").distinct().count()).isEqualTo(2);
    assertThat(
            load()
                .selectExpr("sum(bigint(trim(string(aes_decrypt(c15, '0123456789abcdef')))))")
                .first()
                .getLong(0))
        .isEqualTo(40_000L * 39_999 / 2);
  }

  @Test
  void storesVectorsHoweverTheyAreDeclared() throws Exception {
    Dataset<Row> rows =
        spark.sql("SELECT array(1F, 2F) AS emb, array(array(1, 2, 3), array(4, 5, 6)) AS multi");
    writer(rows).option("vectorColumns", "EMB:2, multi:3").save(path());
    String copy = folder.resolve("copy").toString();
    writer(load()).save(copy);
    String created = folder.resolve("created").toString();
    rows.writeTo("lance.`" + created + "`")
        .tableProperty("emb.arrow.fixed-size-list.size", "2")
        .tableProperty("multi.arrow.fixed-size-list.size", "3")
        .create();
    for (String location : List.of(path(), copy, created)) {
      try (org.lance.Dataset table = org.lance.Dataset.open(location)) {
        assertThat(table.getSchema().toString())
            .contains("emb: FixedSizeList(2)", "multi: List<item: FixedSizeList(3)");
      }
      assertSameRows(reader().load(location), rows);
    }
    assertThat(json(reader().schema("multi array<array<int>>").load(path())))
        .containsExactly("{'multi':[[1,2,3],[4,5,6]]}");
  }

  @Test
  void worksFromSqlAndWriteTo() throws Exception {
    spark.sql(
        "CREATE TABLE "
            + name()
            + " (id bigint NOT NULL, text string COMMENT 'words') USING lance");
    spark.sql("INSERT INTO " + name() + " VALUES (0, 'a')");
    spark.sql("INSERT INTO " + name() + " (text, id) VALUES ('b', 1)");
    spark.sql("SELECT 'c' AS text, 2L AS id").writeTo(name()).append();
    assertThat(json(spark.sql("SELECT * FROM " + name())))
        .containsExactly("{'id':0,'text':'a'}", "{'id':1,'text':'b'}", "{'id':2,'text':'c'}");

    spark.sql(
        "INSERT OVERWRITE " + name() + " SELECT id + 5, text FROM " + name() + " WHERE id = 1");
    assertThat(json(load())).containsExactly("{'id':6,'text':'b'}");
    assertThat(load().schema().toDDL()).isEqualTo("id BIGINT NOT NULL,text STRING COMMENT 'words'");

    assertThatThrownBy(() -> spark.range(1).writeTo(name()).create())
        .isInstanceOf(AnalysisException.class);
    spark.range(2).writeTo(name()).createOrReplace();
    assertThat(json(spark.table(name()))).containsExactly("{'id':0}", "{'id':1}");
    assertThat(latestVersion()).isEqualTo(6);
  }

  @Test
  void worksFromSaveAsTable() {
    assertThat(spark.catalog().tableExists(name())).isFalse();
    writer("SELECT 0L AS id").saveAsTable(name());
    writer("SELECT 1L AS id").mode(SaveMode.Append).saveAsTable(name());
    assertThat(spark.catalog().tableExists(name())).isTrue();
    assertThat(ids(load())).isEqualTo(range(2));
  }

  @Test
  void theCatalogCanBeSwitchedOff() {
    spark.conf().set("spark.tensorlane.pathCatalog.enabled", false);
    append("SELECT 0L AS id");
    spark.sql("CREATE DATABASE lance");
    try {
      spark.sql("CREATE VIEW lance.v AS SELECT 0L AS id");
      assertThat(ids(spark.table("lance.v"))).isEqualTo(ids(load()));
    } finally {
      spark.sql("DROP DATABASE lance CASCADE");
    }
  }
}
