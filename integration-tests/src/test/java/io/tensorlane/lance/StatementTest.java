package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The statements of lance-spark and Delta, as their users paste them. */
@Tag("smoke")
class StatementTest extends LanceTestBase {
  private void fill() {
    for (int start = 0; start < 30; start += 10) {
      append(
          "SELECT id, concat('word', id) AS text FROM range(%d, %d, 1, 1)"
              .formatted(start, start + 10));
    }
  }

  private void assertShows(String statement, String columns, String... rows) {
    Dataset<Row> result = sql(statement);
    assertThat(String.join(" ", result.columns())).isEqualTo(columns);
    assertThat(text(result)).containsExactly(rows);
  }

  @Test
  void optimizeTakesTheOptionsOfLanceSpark() {
    fill();
    sql("DELETE FROM $t WHERE id = 0");
    String columns = "fragments_removed fragments_added files_removed files_added";
    assertShows(
        "optimize $t with (max_source_fragments = 2, num_threads = 4, max_rows_per_group = 10000, batch_size = 3, max_bytes_per_file = 1073741824,"
            + " materialize_deletions = TRUE, materialize_deletions_threshold = 0.5f, defer_index_remap = false); -- two of three",
        columns,
        "{2, 1, 3, 1}");
    sql("DELETE FROM $t WHERE id % 2 = 0");
    assertShows(
        "OPTIMIZE $t WITH (target_rows_per_fragment = 6, materialize_deletions = false)",
        columns,
        "{0, 0, 0, 0}");
    assertShows(
        "/* all /* of it */ */ OPTIMIZE '" + path() + "' ZORDER BY (text)",
        columns,
        "{2, 1, 4, 1}");
    assertSameRows(load(), load().sort("text"));
    assertThat(load().count()).isEqualTo(15);
  }

  @Test
  void vacuumTakesBothDialectsAndADryRunCountsTheSame() throws IOException {
    fill();
    sql("ALTER TABLE $t CREATE INDEX i USING btree (id)");
    sql("DELETE FROM $t WHERE id = 1");
    sql("ALTER TABLE $t CREATE TAG first AS OF VERSION 1");
    sql("OPTIMIZE $t");
    assertThat(sql("VACUUM $t").first().getLong(1)).isZero();
    assertThat(sql("VACUUM $t WITH (before_timestamp_millis = 1704067200000)").first().getLong(1))
        .isZero();
    assertThat(
            failureOf("VACUUM $t WITH (before_version = 3, error_if_tagged_old_versions = true)"))
        .contains("[first]");
    assertThat(sql("VACUUM $t WITH (before_version = 3)").first().getLong(1)).isEqualTo(1);

    long before = lanceBytes();
    Row counted = sql("VACUUM $t RETAIN 0 HOURS DRY RUN").first();
    assertThat(lanceBytes()).isEqualTo(before);
    Row removed = sql("VACUUM $t RETAIN 0.0 HOURS").first();
    assertThat(removed).isEqualTo(counted);
    assertThat(removed.schema().fieldNames()).startsWith("bytes_removed", "old_versions");
    assertThat(removed.getLong(0)).isEqualTo(before - lanceBytes());
    assertThat(
            List.of("data_files_removed", "index_files_removed", "deletion_files_removed").stream()
                .map(removed::<Long>getAs))
        .containsExactly(2L, 2L, 1L);
    assertThat(sql("SELECT * FROM $t WHERE id < 5").count()).isEqualTo(4);
    assertThat(ids(sql("SELECT * FROM $t VERSION AS OF 'first'"))).isEqualTo(range(10));

    Path orphan = Files.writeString(Path.of(path(), "data", "orphan.lance"), "of a running write");
    Path notes = Files.writeString(Path.of(path(), "data", "notes.txt"), "of a user");
    sql("VACUUM $t RETAIN 0 HOURS");
    assertThat(orphan).exists();
    sql("VACUUM $t WITH (delete_unverified = true)");
    assertThat(orphan).doesNotExist();
    assertThat(notes).exists();
  }

  private long lanceBytes() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(path()))) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> !file.toString().matches(".*(crc32c|hint.json)"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  @Test
  void historyHasTheCountsOfEachStatement() {
    fill();
    sql("DELETE FROM $t WHERE id < 3");
    sql("UPDATE $t SET text = 'x' WHERE id < 5");
    String merge =
        "MERGE INTO $t t USING (SELECT id, 'y' AS text FROM range(%d, %d)) s ON t.id = s.id ";
    sql(
        merge.formatted(26, 34)
            + "WHEN MATCHED AND t.id = 26 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    sql(merge.formatted(30, 36) + "WHEN NOT MATCHED THEN INSERT *");

    assertThat(
            text(
                sql("DESCRIBE HISTORY $t LIMIT 5")
                    .selectExpr(
                        "version",
                        "operation",
                        "rows",
                        "transform(array('numOutputRows', 'numDeletedRows', 'numUpdatedRows', 'numTargetRowsInserted', 'numTargetRowsUpdated', 'numTargetRowsDeleted'), name -> nvl(try_element_at(operationMetrics, name), '-'))")))
        .containsExactly(
            "{7, MERGE, 32, [2, -, -, 2, 0, 0]}",
            "{6, MERGE, 30, [7, -, -, 4, 3, 1]}",
            "{5, UPDATE, 27, [-, -, 2, -, -, -]}",
            "{4, DELETE, 27, [-, 3, -, -, -, -]}",
            "{3, WRITE, 30, [10, -, -, -, -, -]}");
  }

  @Test
  void restoresAndDescribes() {
    fill();
    String time =
        sql("DESC HISTORY $t")
            .where("version = 2")
            .selectExpr("string(timestamp)")
            .first()
            .getString(0);
    assertShows("RESTORE TABLE $t TO VERSION AS OF 1", "restored_version version", "{1, 4}");
    assertShows("RESTORE $t TIMESTAMP AS OF '" + time + "'", "restored_version version", "{2, 5}");
    assertThat(
            text(
                sql("DESCRIBE DETAIL $t")
                    .select(
                        "format",
                        "location",
                        "version",
                        "numRows",
                        "numFiles",
                        "partitionColumns")))
        .containsExactly("{lance, " + path() + ", 5, 20, 2, []}");
  }

  @Test
  void buildsListsRefreshesAndDropsIndexes() {
    fill();
    assertShows(
        "ALTER TABLE $t CREATE INDEX `my idx` USING btree (id) WITH (zone_size = 2048, build_mode = 'range', rows_per_range = 10, train = true)",
        "fragments_indexed index_name",
        "{3, my idx}");
    sql(
        "ALTER TABLE $t CREATE INDEX words USING fts (text) WITH (base_tokenizer = simple, language = 'English', with_position = true)");
    sql("ALTER TABLE $t CREATE INDEX b USING bloomfilter (id) WITH (probability = 0.01)");
    append("SELECT 30L AS id, 'more' AS text");
    assertShows(
        "ALTER TABLE $t REFRESH INDEX words WITH (num_segments = 1)",
        "fragments_indexed segments_added index_name",
        "{1, 1, words}");
    assertShows("ALTER TABLE $t DROP INDEX `my idx`", "index_name status", "{my idx, dropped}");
    assertThat(text(sql("SHOW INDEX IN $t").select("name", "num_unindexed_rows")))
        .containsExactly("{b, 1}", "{words, 0}");
    assertThat(failureOf("ALTER TABLE $t CREATE INDEX two USING btree (id, text)"))
        .contains("one column");
    assertThat(failureOf("ALTER TABLE $t CREATE INDEX r USING rtree (id)"))
        .contains("rtree", "BTREE");
  }

  @Test
  void searchesWithEachKindOfVectorIndexInTheOrderOfLanceSpark() {
    writer("SELECT id, transform(sequence(1, 8), i -> float(id * i)) AS v FROM range(0, 600, 1, 2)")
        .option("vectorColumns", "v:8")
        .save(path());
    for (String kind : List.of("ivf_sq", "ivf_hnsw_pq")) {
      sql(
          "ALTER TABLE $t CREATE INDEX near USING %s (v) WITH (num_partitions = 2, distance_type = 'l2')"
              .formatted(kind));
      sql("INSERT INTO $t SELECT id, array_repeat(-1F, 8) FROM range(600, 601)");
      sql("ALTER TABLE $t REFRESH INDEX near");
      Dataset<Row> found =
          sql(
              "SELECT * FROM VECTOR_SEARCH('%s', transform(sequence(1, 8), i -> 70 * i), 3)"
                  .formatted(path()));
      assertThat(plan(found)).contains("indexed");
      assertThat(ids(found)).containsExactly(69L, 70L, 71L);
      assertThat(
              text(
                  sql("SHOW INDEXES FROM $t")
                      .selectExpr("lower(index_type)", "num_unindexed_rows")))
          .containsExactly("{" + kind + ", 0}");
    }
  }

  @Test
  void addsAndUpdatesColumnsFromAView() {
    fill();
    sql(
        "CREATE TEMPORARY VIEW more AS SELECT _rowaddr, _fragid, id * 2 AS a, 1 AS `b,c`, 0 AS unused FROM $t");
    sql("ALTER TABLE $t ADD COLUMNS a, `b,c` FROM more");
    sql("CREATE TEMPORARY VIEW fewer AS SELECT _rowaddr, _fragid, -id AS a FROM $t WHERE id > 27");
    sql("ALTER TABLE $t UPDATE COLUMNS a FROM fewer");
    assertThat(text(load().where("id > 26")))
        .containsExactly("{27, word27, 54, 1}", "{28, word28, -28, 1}", "{29, word29, -29, 1}");
  }

  @Test
  void callTakesPositionsNamesAndParameters() {
    fill();
    spark.sql(
        "CALL lance.system.create_tag(:table, version => 1 + 1, tag => :tag)",
        Map.<String, Object>of("table", path(), "tag", "it-is"));
    assertThat(text(sql("CALL lance.system.show_tags('" + path() + "')").select("name", "version")))
        .containsExactly("{it-is, 2}");
    assertThat(failureOf("CALL lance.system.shrink('x')"))
        .contains("no procedure", "system.optimize");
  }

  @Test
  void aMistakeIsNamedAndChangesNothing() {
    fill();
    assertThat(failureOf("OPTIMIZE $t WITH (target_rows = 5)")).contains("no option 'target_rows'");
    assertThat(failureOf("OPTIMIZE $t SORT BY nope")).contains("no column 'nope'");
    assertThat(failureOf("VACUUM $t RETAIN 7 DAYS")).contains("syntax error at 'DAYS'");
    assertThat(failureOf("VACUUM $t RETAIN 1 HOURS WITH (retain_hours = 0)")).contains("twice");
    assertThat(failureOf("ALTER TABLE $t SET UNENFORCED PRIMARY KEY (id)"))
        .contains("primary key is not supported");
    assertThat(failureOf("VACUUM $t LITE RETAIN 0 HOURS WITH (dry_run = NULL)"))
        .contains("dry_run", "null");
    assertThat(failureOf("OPTIMIZE $t ZORDER BY (text.a)")).contains("whole columns");
    assertThat(failureOf("ALTER TABLE $t CREATE BRANCH b AS OF TAG `1`"))
        .contains("cannot name a tag");
    for (String statement : List.of("OPTIMIZE", "DESCRIBE HISTORY", "SHOW TAGS FROM")) {
      assertThat(failureOf(statement + " missing")).contains("NOT_FOUND", "missing");
    }
    assertThat(latestVersion()).isEqualTo(3);
  }

  @Test
  void otherTablesAreLeftToSpark() {
    sql("CREATE TABLE history USING parquet PARTITIONED BY (day) AS SELECT 1 AS detail, 2 AS day");
    try {
      assertThat(text(sql("SHOW PARTITIONS history"))).containsExactly("{day=2}");
      assertThat(text(sql("DESCRIBE history detail"))).contains("{data_type, int}");
      assertThat(failureOf("OPTIMIZE history")).contains("PARSE_SYNTAX_ERROR");
      assertThat(text(spark.sql("SELECT :a AS history", Map.<String, Object>of("a", "it's"))))
          .containsExactly("{it's}");
    } finally {
      sql("DROP TABLE history");
    }
  }
}
