package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.RegisterTableRequest;

@Tag("smoke")
class DirectoryCatalogTest extends NamespaceTests {
  @Override
  Map<String, String> settings() {
    return Map.of("impl", "dir", "root", root().toString());
  }

  @Test
  void tablesUnderTheRootKeepTheirNamesAndReadingWritesNothing() {
    writer("SELECT 1L AS id").save(root() + "/old.lance");
    assertThat(sql("SHOW NAMESPACES IN c").count()).isZero();
    assertThat(failureOf("SELECT * FROM c.db.old")).contains("NOT_FOUND");
    assertThat(root().toFile().list()).containsExactly("old.lance");

    sql("CREATE NAMESPACE c.old");
    sql("CREATE TABLE c.old.`größe` AS SELECT 2L AS id");
    sql("ALTER TABLE c.old CREATE BRANCH dev");
    assertThat(ids(sql("SELECT * FROM c.old.branch_dev UNION SELECT * FROM c.old.`größe`")))
        .containsExactly(1L, 2L);
    sql("CREATE TABLE c.old.branch_offices AS SELECT 3L AS id");
    assertThat(ids(spark.table("c.old.branch_offices"))).containsExactly(3L);
    assertThat(failureOf("DROP TABLE c.old.branch_dev")).contains("is a branch");
    sql("DROP TABLE c.old");
    assertThat(sql("SHOW TABLES IN c").count()).isZero();
  }

  @Test
  void aCascadeDropsTheTablesThatOnlyOthersCanName() {
    sql("CREATE TABLE c.default.ok AS SELECT 1L AS id");
    writer("SELECT 1L AS id").save(root() + "/theirs");
    asOtherClient(
        client ->
            client.registerTable(
                new RegisterTableRequest().id(List.of("default", "my table")).location("theirs")));
    sql("DROP NAMESPACE c.default CASCADE");
    assertThat(root().toFile().list()).containsExactly("__manifest");
  }

  @Test
  void otherTablesAreLeftToSparkInItsNamespaces() {
    sql("CREATE TABLE c.default.history AS SELECT 1L AS id");
    sql("USE c.default");
    assertThat(text(sql("DESCRIBE history id"))).contains("{data_type, bigint}");
    assertThat(failureOf("OPTIMIZE missing")).contains("NOT_FOUND", "missing");
  }

  @Test
  void aBranchIsFoundInTheCurrentNamespace() {
    sql("CREATE TABLE c.default.t AS SELECT 1L AS id");
    sql("USE c.default");
    sql("ALTER TABLE t CREATE BRANCH dev");
    sql("INSERT INTO t.branch_dev VALUES (2)");
    assertThat(ids(spark.table("c.default.t.branch_dev"))).containsExactly(1L, 2L);
  }

  @Test
  void anotherImplIsLoadedByItsClassName() {
    define("own", Map.of("impl", DirectoryNamespace.class.getName(), "root", root().toString()));
    sql("CREATE TABLE own.default.t AS SELECT 1L AS id");
    assertThat(ids(spark.table("c.default.t"))).containsExactly(1L);

    define("lost", Map.of("impl", "hive3"));
    assertThat(failureOf("SHOW NAMESPACES IN lost")).contains("'hive3'", "Hive3Namespace");
    define("half", Map.of("impl", "rest"));
    assertThat(failureOf("SHOW NAMESPACES IN half")).contains("uri");
  }

  @Test
  void aDatabaseNamedLanceIsNotHidden() {
    append("SELECT 1L AS id");
    sql("CREATE DATABASE lance");
    try {
      spark.range(2, 3).write().saveAsTable("lance.plain");
      sql("INSERT INTO lance.plain VALUES (3)");
      sql("CREATE TABLE lance.own (id BIGINT) USING lance");
      sql("OPTIMIZE lance.own");
      assertThat(
              ids(
                  sql(
                      "WITH a AS (SELECT * FROM lance.plain) SELECT lance.id FROM a lance UNION SELECT (SELECT max(id) FROM $t) UNION SELECT (SELECT max(id) + 1 FROM lance.plain)")))
          .containsExactly(1L, 2L, 3L, 4L);
      assertThat(sql("SHOW TABLES IN lance").count()).isEqualTo(2);
      assertThat(sql("SELECT * FROM IDENTIFIER('lance.plain')").count()).isEqualTo(2);
      sql("USE lance");
      assertThat(spark.table("plain").count()).isEqualTo(2);
    } finally {
      sql("USE default");
      sql("DROP DATABASE lance CASCADE");
    }
  }
}
