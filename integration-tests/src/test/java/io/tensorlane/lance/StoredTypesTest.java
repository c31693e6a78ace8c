package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.support.Python;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Types that Spark reads as wider or plainer ones, and must store as they were. */
@EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
class StoredTypesTest extends LanceTestBase {
  private String python(String... arguments) throws Exception {
    return Python.run(folder, "lance_client.py", arguments);
  }

  @Test
  void aCopyAndAnOverwriteKeepEveryType() throws Exception {
    String written = python("write_narrow", path());
    String copy = folder.resolve("copy.lance").toString();

    writer(load()).save(copy);
    writer(load()).mode("overwrite").save(path());
    sql("INSERT OVERWRITE $t SELECT * FROM $t");
    sql("CREATE OR REPLACE TABLE $t AS SELECT * FROM $t");
    // Computed columns carry no metadata.
    writer(
            load()
                .selectExpr(
                    "if(true, image, null) AS image", "half + 0F AS half", "u64", "s", "large"))
        .mode("overwrite")
        .save(path());

    assertThat(written).contains("fixed_shape_tensor", "uint8", "halffloat", "owner");
    assertThat(python("describe", path(), copy).lines())
        .containsExactly(written, written.replace("{b'owner': b'python'}", "{}"));
  }

  @Test
  void aValueThatTheStoredTypeCannotHoldIsRefusedUnlessTheSchemaIsReplaced() throws Exception {
    python("write_narrow", path());
    for (String column :
        List.of("0.1F AS half", "array(1S, 2S, 3S, 4S, 5S, 300S) AS image", "array(1S) AS image")) {
      assertThat(
              messages(
                  catchThrowable(() -> writer("SELECT " + column).mode("overwrite").save(path()))))
          .contains(column.replaceAll(".* ", ""));
    }
    Dataset<Row> mixed = load().select("half").union(sql("SELECT 0.1F"));
    assertThat(messages(catchThrowable(() -> writer(mixed).save(path() + "-copy"))))
        .contains("overwriteSchema");
    writer(mixed).option("overwriteSchema", true).save(path() + "-copy");
    assertSameRows(reader().load(path() + "-copy"), mixed);

    writer("SELECT 0.1F AS half").option("overwriteSchema", true).mode("overwrite").save(path());
    assertThat(load().first().getFloat(0)).isEqualTo(0.1f);
  }

  @Test
  void aRecomputedVectorStaysOne() {
    sql("CREATE TABLE $t (v ARRAY<FLOAT>) TBLPROPERTIES ('v.arrow.fixed-size-list.size' = 2)");
    sql("INSERT INTO $t VALUES (array(1, 2))");
    writer(load().selectExpr("transform(v, x -> x * 2F) AS v")).mode("overwrite").save(path());
    assertThat(load().schema().apply("v").metadata().json()).contains("arrow.fixed-size-list.size");
    assertThat(text(load())).containsExactly("{[2.0, 4.0]}");
  }

  @Test
  void nanosecondsAreNeverCutInSilence() throws Exception {
    Python.run(folder, "lance_peer.py", "write_wide", path(), "2.1");
    String copy = folder.resolve("copy.lance").toString();
    assertThat(failureOf("INSERT OVERWRITE $t SELECT * FROM $t"))
        .contains("'nanos'", "nanoseconds");
    assertThat(failureOf("INSERT INTO $t SELECT * FROM $t")).contains("'nanos'");
    assertThatThrownBy(() -> writer(load().selectExpr("array(nanos) AS a")).save(copy))
        .hasMessageContaining("'nanos'");
    assertThat(latestVersion()).isEqualTo(1);

    writer(load().selectExpr("date_trunc('MICROSECOND', nanos) AS t")).save(copy);
    assertThat(reader().load(copy).count()).isEqualTo(2);
  }
}
