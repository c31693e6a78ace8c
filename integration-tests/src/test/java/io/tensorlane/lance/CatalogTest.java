package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.api.LanceTable;
import io.tensorlane.connector.lance.LanceCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("smoke")
class CatalogTest extends LanceTestBase {
  @BeforeEach
  void defineCatalog() {
    spark.conf().set("spark.sql.catalog.ml", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.ml.root", folder.resolve("my root").toString());
  }

  @Override
  protected String path() {
    return folder.resolve("my root/items.lance").toString();
  }

  @Override
  String name() {
    return "ml.items";
  }

  @Test
  void createsDescribesReplacesAndDrops() {
    sql(
        "CREATE TABLE $t (id BIGINT NOT NULL COMMENT 'the key', v ARRAY<FLOAT>) COMMENT 'things' OPTIONS ('storage.secret_access_key' 'x') TBLPROPERTIES (team = 'ads', 'v.arrow.fixed-size-list.size' = 2, max_rows_per_file = 2)");
    sql("INSERT INTO $t SELECT id, array(1F, 2F) FROM range(0, 5, 1, 1)");
    String between = Instant.now().toString();
    assertThat(load().select("_fragid").distinct().count()).isEqualTo(3);
    assertThat(text(sql("DESCRIBE EXTENDED $t")))
        .contains("{id, bigint, the key}", "{Comment, things, }", "{Provider, lance, }");
    sql("ALTER TABLE $t SET TBLPROPERTIES (stage = 'é😀')");
    sql("ALTER TABLE $t UNSET TBLPROPERTIES (max_rows_per_file)");
    sql("INSERT OVERWRITE $t VALUES (7, array(3F, 4F))");
    assertThat(text(sql("SHOW TBLPROPERTIES $t")))
        .containsExactly("{stage, é😀}", "{team, ads}", "{v.arrow.fixed-size-list.size, 2}");
    assertThat(failureOf("ALTER TABLE $t SET TBLPROPERTIES (max_rows_per_file = 0)"))
        .contains("max_rows_per_file");
    assertThat(failureOf("ALTER TABLE $t SET TBLPROPERTIES ('storage.secret_access_key' = 'x')"))
        .contains("cannot be a property");

    sql("REPLACE TABLE $t TBLPROPERTIES (a = 'b') AS SELECT id, 'x' AS other FROM $t");
    assertThat(text(sql("SELECT * FROM ml.ITEMS"))).containsExactly("{7, x}");
    assertThat(text(sql("SHOW TBLPROPERTIES $t"))).containsExactly("{a, b}");
    assertThat(ids(sql("SELECT * FROM $t VERSION AS OF 2"))).isEqualTo(range(5));
    assertThat(ids(sql("SELECT * FROM $t TIMESTAMP AS OF '" + between + "'"))).isEqualTo(range(5));

    sql("USE ml");
    assertThat(text(sql("SHOW TABLES").select("tableName"))).containsExactly("{items}");
    sql("DROP TABLE items");
    sql("DROP TABLE IF EXISTS items");
    assertThat(folder.resolve("my root").toFile().list()).isEmpty();
    assertThat(failureOf("SELECT * FROM items")).contains("TABLE_OR_VIEW_NOT_FOUND");
  }

  @Test
  void aFailedCreateOrReplaceLeavesNoTrace() {
    String failing = " AS SELECT id, if(id = 9, raise_error('broken'), 'x') AS text FROM range(10)";
    assertThat(failureOf("CREATE TABLE $t" + failing)).contains("broken");
    assertThat(sql("SHOW TABLES IN ml").count()).isZero();
    sql("CREATE TABLE $t AS SELECT 1L AS id");
    assertThat(failureOf("REPLACE TABLE $t" + failing)).contains("broken");
    assertThat(failureOf("CREATE TABLE ml.ITEMS (id INT)")).contains("ALREADY_EXISTS");
    assertThat(ids(load())).containsExactly(1L);
  }

  @Test
  void noNameReachesOutsideTheRootAndOnlyATableIsDropped() throws IOException {
    String outside = folder.resolve("outside.lance").toString();
    writer("SELECT 1L AS id").save(outside);
    Path notes =
        Files.writeString(
            Files.createDirectories(folder.resolve("my root/notes.lance")).resolve("a.txt"),
            "keep");
    for (String name :
        List.of(
            "`../outside`", "`../outside.lance`", "`" + outside + "`", "`..`.outside", "notes")) {
      assertThat(failureOf("SELECT * FROM ml." + name)).contains("NOT_FOUND");
      assertThat(failureOf("DROP TABLE ml." + name)).contains("NOT_FOUND");
      assertThat(failureOf("CREATE OR REPLACE TABLE ml." + name + " (id INT)"))
          .containsAnyOf("cannot name a table", "holds other files");
    }
    Files.createSymbolicLink(folder.resolve("my root/link.lance"), Path.of(outside));
    sql("DROP TABLE ml.link");
    assertThat(notes).exists();
    assertThat(ids(reader().load(outside))).containsExactly(1L);
  }

  @Test
  void theCatalogLanceTakesNamesBesidePaths() {
    spark.conf().set("spark.sql.catalog.lance.root", folder.resolve("my root").toString());
    spark.range(3).write().format("lance").saveAsTable("lance.items");
    assertThat(ids(sql("SELECT * FROM lance.`" + path() + "`"))).isEqualTo(range(3));
    assertThat(failureOf("SELECT * FROM lance.`../my root/items.lance`")).contains("NOT_FOUND");
    sql("DROP TABLE lance.items");
    sql("DROP TABLE IF EXISTS lance.items");
    assertThat(Path.of(path())).doesNotExist();
  }

  @Test
  void overwritesByFilterInOneVersion() throws Exception {
    sql(
        "CREATE TABLE $t AS SELECT id, if(id = 9, null, id % 3) AS day, named_struct('a', id) AS s FROM range(0, 10, 1, 2)");
    sql("INSERT INTO $t REPLACE WHERE day = 1 SELECT 100L, 1L, named_struct('a', 0L)");
    load().limit(0).writeTo(name()).overwrite(functions.expr("day <> 1 AND id > 2"));
    assertThat(ids(load())).containsExactly(0L, 2L, 9L, 100L);
    assertThat(operations()).containsExactly("CREATE", "UPDATE", "DELETE");
    assertThat(failureOf("INSERT INTO $t REPLACE WHERE s.a = 1 SELECT * FROM $t"))
        .contains("cannot be overwritten by the condition");
    sql("TRUNCATE TABLE $t");
    assertThat(load().count()).isZero();
  }

  @Test
  void theSessionCatalogHoldsManagedAndExternalTables() {
    sql("CREATE TABLE managed (id BIGINT, text STRING) USING lance");
    assertThat(sql("SELECT * FROM managed").count()).isZero();
    sql("INSERT INTO managed VALUES (1, 'a'), (2, 'b')");
    sql("INSERT INTO managed VALUES (3, 'it''s')");
    assertThat(ids(sql("SELECT * FROM managed WHERE id > 1 AND text <> 'b'"))).containsExactly(3L);
    sql("INSERT OVERWRITE managed VALUES (4, 'd')");
    assertThat(text(LanceTable.forName(spark, "managed").toDF())).containsExactly("{4, d}");
    sql("DROP TABLE managed");

    append("SELECT 1L AS id, 2L AS more");
    sql("CREATE TABLE whole USING lance LOCATION '" + path() + "'");
    sql("CREATE TABLE part (id BIGINT) USING lance LOCATION '" + path() + "'");
    sql("INSERT INTO whole VALUES (3, 4)");
    assertThat(text(sql("SELECT * FROM part"))).containsExactly("{1}", "{3}");
    if (!SPARK_3) {
      assertThat(failureOf("UPDATE part SET id = 0")).contains("would lose values");
      sql("UPDATE whole SET more = 0 WHERE id = 1");
      sql("CREATE TABLE copy USING lance AS SELECT * FROM whole WHERE more = 0");
      assertThat(text(sql("SELECT * FROM copy"))).containsExactly("{1, 0}");
      sql("DROP TABLE copy");
    }
    sql("DROP TABLE whole");
    sql("DROP TABLE part");
    assertThat(ids(load())).containsExactly(1L, 3L);
  }

  @Test
  void aTableWithPaddedTextIsFoundByName() {
    sql("CREATE TABLE $t (id INT, code CHAR(3))");
    assertThat(LanceTable.forName(spark, name()).version()).isEqualTo(1);
  }

  @Test
  void aSessionTableIsCreatedByItsStatementAndNotByARead() {
    sql("CREATE TABLE unwritten (id INT) USING lance LOCATION '" + path() + "'");
    assertThat(latestVersion()).isEqualTo(1);
    assertThat(sql("SELECT * FROM unwritten WHERE id > 0").collectAsList()).isEmpty();
    sql("DROP TABLE unwritten");
    assertThat(latestVersion()).isEqualTo(1);
  }
}
