package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.tensorlane.connector.lance.LanceCatalog;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("smoke")
class CacheTest extends LanceTestBase {
  @BeforeEach
  void fill() {
    append("SELECT id FROM range(3)");
    spark.conf().set("spark.sql.catalog.c", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.c.root", folder.toString());
    sql("CREATE TABLE listed USING lance LOCATION '%s'".formatted(path()));
  }

  @AfterEach
  void forget() {
    spark.catalog().clearCache();
    sql("DROP TABLE listed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"$t", "c.table", "listed"})
  void aCachedNameFollowsEveryChange(String table) {
    String all = "SELECT * FROM " + table;
    sql("CACHE TABLE " + table);
    assertThat(sql(all).queryExecution().withCachedData().toString()).contains("InMemoryRelation");
    append("SELECT 3L AS id");
    assertThat(ids(sql(all))).isEqualTo(range(4));
    table().restore(1);
    assertThat(ids(sql(all))).isEqualTo(range(3));
    sql("DELETE FROM $t WHERE id = 2");
    assertThat(ids(sql(all))).isEqualTo(range(2));
    assertThat(sql(all).count()).isEqualTo(2);
    if (!table.equals("listed")) {
      table().addColumns(load().selectExpr("_rowaddr", "id + 1 AS next"));
      assertThat(json(sql(all).sort("id")))
          .containsExactly("{'id':0,'next':1}", "{'id':1,'next':2}");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"$t", "c.table", "listed"})
  void anInsertingMergeOfACachedTableStillMeetsItsRival(String table) {
    assumeFalse(SPARK_3 && table.equals("listed"));
    sql("CACHE TABLE " + table);
    defineRival(() -> append("SELECT 7L AS id"));
    assertThat(
            failureOf(
                "MERGE INTO %s t USING (SELECT rival(id) AS id FROM range(7, 8)) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *"
                    .formatted(table)))
        .contains("Conflict");
    assertThat(ids(load())).containsExactly(0L, 1L, 2L, 7L);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void aRefreshedViewReadsTheLatestVersion(boolean inSql, boolean cached) {
    load().where("id >= 0").createOrReplaceTempView("v");
    sql("CREATE TEMPORARY VIEW w USING lance OPTIONS (path '%s')".formatted(path()));
    reader().option("version", 1).load(path()).createOrReplaceTempView("pinned");
    append("SELECT 3L AS id");
    for (String view : List.of("v", "w", "pinned")) {
      if (cached) {
        sql("CACHE TABLE " + view);
      }
      if (inSql) {
        sql("REFRESH TABLE " + view);
      } else {
        spark.catalog().refreshTable(view);
      }
      assertThat(ids(spark.table(view))).as(view).isEqualTo(range(view.equals("pinned") ? 3 : 4));
    }
  }
}
