package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.connector.lance.LanceCatalog;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.workaround.ScannerStandIn;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.ListTablesRequest;

/** What every kind of catalog does. Its tables lie under {@link #root}. */
abstract class NamespaceTests extends LanceTestBase {
  /** Those of the catalog {@code c}. */
  abstract Map<String, String> settings();

  Path root() {
    return folder.resolve("my root");
  }

  void define(String catalog, Map<String, String> settings) {
    spark.conf().set("spark.sql.catalog." + catalog, LanceCatalog.class.getName());
    settings.forEach(
        (key, value) -> spark.conf().set("spark.sql.catalog." + catalog + "." + key, value));
  }

  @BeforeEach
  void defineCatalog() {
    define("c", settings());
  }

  /** As lance-spark and Python would ask. */
  <T> T asOtherClient(Function<DirectoryNamespace, T> question) {
    ScannerStandIn.loadLibrary();
    try (DirectoryNamespace client = new DirectoryNamespace()) {
      client.initialize(Map.of("root", root().toString()), ArrowMemory.root());
      return question.apply(client);
    }
  }

  private Set<String> listed(String namespace) {
    return asOtherClient(
        client -> client.listTables(new ListTablesRequest().id(List.of(namespace))).getTables());
  }

  @Test
  void createsUsesListsAndDropsNamespaces() throws Exception {
    sql("CREATE NAMESPACE c.Sales COMMENT 'of the shop'");
    sql("CREATE DATABASE IF NOT EXISTS c.sales");
    sql("CREATE NAMESPACE c.sales.eu");
    sql("CREATE TABLE c.sales.Items AS SELECT id FROM range(3)");
    spark.range(2).write().saveAsTable("c.sales.eu.items");
    sql("USE c.sales");
    sql("DELETE FROM items WHERE id = 2");
    sql("OPTIMIZE items");

    assertThat(text(sql("SHOW NAMESPACES IN c"))).containsExactly("{Sales}");
    assertThat(text(sql("DESCRIBE NAMESPACE c.sales"))).contains("{Comment, of the shop}");
    assertThat(spark.catalog().listTables().collectAsList())
        .extracting(table -> table.name())
        .containsExactly("Items");
    assertThat(spark.catalog().listTables("c.sales.eu").count()).isEqualTo(1);
    assertThat(spark.catalog().listDatabases().count()).isEqualTo(1);
    assertThat(text(sql("CALL c.system.history('sales.items', 1)").select("rows")))
        .containsExactly("{2}");
    assertThat(
            this.<Object>asOtherClient(
                client -> {
                  try (org.lance.Dataset table =
                      org.lance.Dataset.open()
                          .allocator(ArrowMemory.root())
                          .namespaceClient(client)
                          .tableId(List.of("Sales", "Items"))
                          .build()) {
                    return table.countRows();
                  }
                }))
        .isEqualTo(2L);

    assertThat(failureOf("DROP NAMESPACE c.sales")).contains("NOT_EMPTY");
    sql("DROP TABLE ITEMS");
    assertThat(listed("Sales")).isEmpty();
    sql("USE spark_catalog");
    sql("DROP NAMESPACE c.sales CASCADE");
    assertThat(sql("SHOW NAMESPACES IN c").count()).isZero();
    assertThat(root().toFile().list()).containsExactly("__manifest");
  }

  @Test
  void aFailedCreateLeavesNoListedTable() {
    sql("CREATE NAMESPACE c.db");
    assertThat(
            failureOf(
                "CREATE TABLE c.db.t AS SELECT if(id = 9, raise_error('broken'), 'x') AS text FROM range(10)"))
        .contains("broken");
    assertThat(failureOf("CREATE TABLE c.db.t (_rowid INT)")).contains("_rowid");
    assertThat(
            failureOf(
                "CREATE TABLE c.db.t (x INT) OPTIONS (readChangeFeed = 1, dataChange = false)"))
        .contains("dataChange");
    assertThat(listed("db")).isEmpty();

    // What another client leaves if it is killed.
    asOtherClient(client -> client.declareTable(new DeclareTableRequest().id(List.of("db", "t"))));
    assertThat(sql("SHOW TABLES IN c.db").count()).isZero();
    sql("CREATE TABLE c.db.t AS SELECT 1L AS id");
    assertThat(ids(spark.table("c.db.t"))).containsExactly(1L);
  }

  @Test
  void oneOfRacingCreatesWins() {
    sql("CREATE NAMESPACE c.db");
    defineRival(() -> sql("CREATE TABLE c.db.t AS SELECT 1L AS id"));
    assertThat(failureOf("CREATE TABLE c.db.t AS SELECT rival(2L) AS id"))
        .contains("already exists");
    assertThat(ids(spark.table("c.db.t"))).containsExactly(1L);
    assertThat(root().toFile().list()).hasSize(2);
  }

  @Test
  void anUnknownNamespaceIsNamedAndNamesStayText() {
    for (String statement :
        List.of(
            "CREATE TABLE c.nope.t (id INT)",
            "SHOW TABLES IN c.nope",
            "USE c.nope",
            "DROP NAMESPACE c.nope",
            "CREATE NAMESPACE c.nope.child",
            "SELECT * FROM c.nope.t")) {
      assertThat(failureOf(statement)).contains("NOT_FOUND", "nope");
    }
    sql("CREATE TABLE c.default.u AS SELECT 1L AS id");
    assertThat(listed("default")).containsExactly("u");
    for (String name : List.of("`default$u`", "default.`../t`", "default.`..`", "`default/..`.t")) {
      assertThat(failureOf("SELECT * FROM c." + name)).contains("NOT_FOUND");
      assertThat(failureOf("CREATE OR REPLACE TABLE c." + name + " (id INT)"))
          .contains("cannot name a table");
    }
    assertThat(failureOf("CREATE NAMESPACE c.`a$b`")).contains("cannot name a namespace");
    assertThat(ids(spark.table("c.default.u"))).containsExactly(1L);
  }

  @Test
  void aMistakenSettingIsNamed() {
    define("deep", LanceOptions.merged(settings(), Map.of("parent", "typo")));
    define("flat", LanceOptions.merged(settings(), Map.of("single_level_nss", "true")));
    assertThat(failureOf("SHOW TABLES IN deep")).contains("parent=typo");
    assertThat(failureOf("CREATE TABLE deep.t AS SELECT 1 AS id")).contains("parent=typo");
    assertThat(failureOf("SHOW TABLES IN flat")).contains("Did you mean 'single_level_ns'");
  }

  @Test
  void takesTheLevelsOfLanceSpark() throws Exception {
    define("flat", LanceOptions.merged(settings(), Map.of("single_level_ns", "true")));
    define("deep", LanceOptions.merged(settings(), Map.of("parent", "a")));
    sql("CREATE TABLE flat.default.top AS SELECT 1L AS id");
    sql("CREATE NAMESPACE c.a");
    sql("CREATE NAMESPACE deep.b");
    sql("CREATE TABLE deep.b.t AS SELECT 2L AS id");

    assertThat(ids(sql("SELECT * FROM c.top UNION SELECT * FROM c.a.b.t"))).containsExactly(1L, 2L);
    assertThat(text(sql("SHOW NAMESPACES IN flat"))).containsExactly("{default}");
    assertThat(spark.catalog().listTables("flat.default").count()).isEqualTo(1);
    assertThat(spark.catalog().listTables("c").count()).isEqualTo(1);
    sql("USE c");
    assertThat(spark.catalog().listTables().count()).isEqualTo(1);
    sql("DROP TABLE top");
    assertThat(
            this.<Object>asOtherClient(
                client -> client.listTables(new ListTablesRequest().id(List.of())).getTables()))
        .isEqualTo(Set.of());
  }
}
