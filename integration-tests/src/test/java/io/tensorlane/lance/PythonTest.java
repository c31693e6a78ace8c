package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.api.VectorSearch;
import io.tensorlane.support.Python;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
class PythonTest extends LanceTestBase {
  @Test
  void pythonReadsOurTable() throws Exception {
    writer(
            """
            SELECT id, if(id = 1, null, 'é') AS text, 1.50 AS price, timestamp '2026-01-01 00:00:00Z' AS at, array(0.5F, float(id)) AS emb,
              if(id = 1, null, named_struct('tags', array('a', null))) AS s, map('k', id) AS m, null AS nothing FROM range(0, 2, 1, 1)
            """)
        .option("vectorColumns", "emb:2")
        .save(path());
    writer("SELECT true AS flag, 2L AS id")
        .option("mergeSchema", true)
        .mode(SaveMode.Append)
        .save(path());
    assertThat(Python.run(folder, "lance_peer.py", "show", path()).lines())
        .containsExactly(
            "fixed_size_list<item: float>[2]",
            "[0, '\\xe9', '1.50', '2026-01-01 00:00:00+00:00', [0.5, 0.0], {'tags': ['a', None]},"
                + " [{'key': 'k', 'value': 0}], None, None]",
            "[1, None, '1.50', '2026-01-01 00:00:00+00:00', [0.5, 1.0], None, [{'key': 'k',"
                + " 'value': 1}], None, None]",
            "[2, None, None, None, None, None, None, None, True]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1"})
  void arrowsOwnTypesWidenAndCanBeAppendedTo(String version) throws Exception {
    Python.run(folder, "lance_peer.py", "write_wide", path(), version);
    spark.conf().set("spark.sql.session.timeZone", "UTC");
    assertThat(load().schema().catalogString())
        .isEqualTo(
            "struct<u8:smallint,u16:int,u32:bigint,u64:decimal(20,0),half:float,text:string,blob:binary,fixed:binary,large:array<int>,inner:array<array<int>>,both:array<array<int>>,seconds:timestamp_ntz,millis:timestamp,nanos:timestamp,day:date,span:interval"
                + " day to second,wide:decimal(30,2)>");
    String first =
        "{255, 65535, 4294967295, 18446744073709551615, -1.5, é, ab, cd, [1, null], [[1, 2, 3], [4,"
            + " 5, 6]], [[1, 2, 3], [4, 5, 6]], 1969-12-31 23:59:59, 1970-01-01 00:00:00.001,"
            + " 1969-12-31 23:59:59.999999, 1970-01-02, INTERVAL '0 00:00:02' DAY TO SECOND,"
            + " -1.25}";
    String second = "{" + String.join(", ", Collections.nCopies(17, "null")) + "}";
    for (boolean columnar : List.of(true, false)) {
      assertThat(text(reader().option("columnar", columnar).load(path())))
          .containsExactly(first, second);
    }
    for (String predicate :
        List.of(
            "u8 = 255",
            "u8 < 300",
            "u32 > -1",
            "u64 > 1",
            "half < 0",
            "text = 'é'",
            "blob = X'6162'",
            "wide < 0",
            "day = date '1970-01-02'",
            "seconds > timestamp_ntz '1969-12-31 23:59:58.5'",
            "millis = timestamp '1970-01-01 00:00:00.001'",
            "nanos = timestamp '1969-12-31 23:59:59.999999'")) {
      assertThat(load().where(predicate).count()).as(predicate).isEqualTo(1);
      assertThat(load().where("NOT (" + predicate + ")").count()).as(predicate).isZero();
    }

    load()
        .withColumn("nanos", functions.expr("date_trunc('MICROSECOND', nanos)"))
        .writeTo(name())
        .append();
    assertThat(text(load())).containsExactly(first, second, first, second);
    assertThat(Python.run(folder, "lance_peer.py", "column", path(), "half"))
        .isEqualTo("[-1.5, None, -1.5, None]");
    assertThat(messages(catchThrowable(() -> append("SELECT 0.1F AS half"))))
        .contains("column 'half'", "0.1");
    assertThat(messages(catchThrowable(() -> append("SELECT -1 AS u8"))))
        .contains("column 'u8'", "-1");
  }

  @Test
  void anIndexThatPythonBuiltIsSearchedByItsOwnMetric() throws Exception {
    writer("SELECT id, array(float(id), 100f) AS v FROM range(600)")
        .option("vectorColumns", "v:2")
        .save(path());
    Python.run(folder, "lance_peer.py", "index_by_cosine", path());
    Dataset<Row> found = table().vectorSearch("v").numResults(1).nearestTo(new float[] {1, 2});
    assertThat(plan(found)).contains("by cosine of v, indexed");
    assertThat(ids(found)).containsExactly(50L);
  }

  @Test
  void neitherAScanNorASearchReturnsWhatLanceMisreads() throws Exception {
    Python.run(folder, "lance_peer.py", "write_misread", path());
    table().createIndex("v", "IVF_FLAT");
    VectorSearch search = table().vectorSearch("v").numResults(1);
    assertThat(messages(catchThrowable(load()::collectAsList))).contains("Lance 7.0.0 misreads");
    assertThat(messages(catchThrowable(search.nearestTo(new float[] {0})::collectAsList)))
        .contains("Lance 7.0.0 misreads");
    assertThat(ids(search.nearestTo(new float[] {0}))).containsExactly(0L);
  }

  @Test
  void aColumnThatCannotBeReadFailsOnlyItsQueries() throws Exception {
    Python.run(folder, "lance_peer.py", "write_odd", path());
    assertThat(json(load().where("id > 0").select("id", "kind", "doc")))
        .containsExactly("{'id':1,'doc':'{\\'a\\':1}'}", "{'id':2,'kind':'cat','doc':'[]'}");
    assertThatThrownBy(() -> load().select("clock").collectAsList())
        .hasMessageContainingAll("'clock'", "Time(SECOND");
    append("SELECT 3L AS id, 'dog' AS kind");
    assertThat(text(load().where("id > 1").select("kind", "video")))
        .containsExactly("{cat, c}", "{dog, null}");
  }

  @Test
  void pythonReadsWhatStatementsAndMaintenanceLeave() throws Exception {
    sql(
        "CREATE TABLE $t TBLPROPERTIES (team = 'ads') AS SELECT id, id AS a, id AS b FROM range(0, 6, 1, 2)");
    sql("DELETE FROM $t WHERE id = 1");
    sql("UPDATE $t SET a = -a WHERE id = 4");
    sql("ALTER TABLE $t DROP COLUMN b");
    sql("ALTER TABLE $t RENAME COLUMN a TO b");
    sql("ALTER TABLE $t ADD COLUMN c STRING");
    table().addColumns(load().where("id > 0").selectExpr("_rowaddr", "array(id) AS d"));
    assertThat(Python.run(folder, "lance_peer.py", "sorted_rows", path()))
        .isEqualTo(
            "[[0, 0, None, None], [2, 2, None, [2]], [3, 3, None, [3]], [4, -4, None, [4]], [5, 5, None, [5]]]");
    table().optimize();
    table().vacuum(Map.of("retain_hours", 0));
    assertThat(Python.run(folder, "lance_peer.py", "column", path(), "b"))
        .isEqualTo("[0.0, 2.0, 3.0, 5.0, -4.0]");
  }

  @Test
  void rowsThatWouldLoseSomethingAreNotRewritten() throws Exception {
    Python.run(folder, "lance_peer.py", "write_wide", path(), "2.1");
    assertThat(failureOf("UPDATE $t SET u8 = 1")).contains("'nanos'", "nanoseconds");
    assertThatThrownBy(table()::optimize).hasMessageContaining("nanoseconds");
    sql("ALTER TABLE $t DROP COLUMN nanos");
    load().writeTo(name()).append();
    List<String> before = text(load());
    assertThat(table().optimize().first().getLong(0)).isEqualTo(2);
    assertThat(text(load())).isEqualTo(before);
  }
}
