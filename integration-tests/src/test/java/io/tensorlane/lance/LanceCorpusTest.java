package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.support.Python;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables that old releases of Lance wrote. They lie outside the project. */
@EnabledIfSystemProperty(named = "tensorlane.corpus", matches = ".+")
class LanceCorpusTest extends LanceTestBase {
  private static Path corpus() {
    return Path.of(System.getProperty("tensorlane.corpus"), "lance");
  }

  static Stream<Arguments> tables() throws IOException {
    return Files.readAllLines(corpus().resolve("SOURCES.tsv")).stream()
        .skip(1)
        .map(line -> line.split("\t", -1))
        .map(cells -> Arguments.of(cells[0], Integer.parseInt(cells[5])));
  }

  private Dataset<Row> table(String name, boolean columnar) {
    spark.conf().set("spark.sql.files.maxPartitionBytes", 3000);
    return reader().option("columnar", columnar).load(corpus().resolve(name).toString());
  }

  @ParameterizedTest
  @MethodSource("tables")
  void hasItsRowsThroughBothReadersAndInPython(String name, int rows) throws Exception {
    assertThat(table(name, true).count()).isEqualTo(rows);
    assertThat(bytes(table(name, true))).hasSize(rows).isEqualTo(bytes(table(name, false)));
    if (Python.isPresent()) {
      writer(table(name, false)).save(path());
      assertThat(
              Python.run(
                  folder, "lance_peer.py", "same_rows", corpus().resolve(name).toString(), path()))
          .isEqualTo("True");
    }
  }

  @ParameterizedTest
  @MethodSource("tables")
  void givesSomeOfItsRowsAndColumns(String name, int rows) {
    Dataset<Row> table = table(name, false);
    Dataset<Row> copy = table.localCheckpoint();
    Column first = functions.col(table.columns()[0]);
    Column last = functions.col(table.columns()[table.columns().length - 1]);

    assertSameRows(
        table.where(first.isNotNull()).select(last), copy.where(first.isNotNull()).select(last));
    assertThat(bytes(table.sample(1.0))).hasSize(rows).isEqualTo(bytes(copy));
  }

  @Test
  void deletedRowsStayDeletedWhereTheManifestHasNoCounts() {
    Dataset<Row> table = table("v0.7.5-deletions", true).selectExpr("x AS id");
    assertThat(ids(table))
        .isEqualTo(range(100).stream().filter(id -> id < 10 || id >= 20).toList());
    assertThat(table.where("id < 25").count()).isEqualTo(15);
  }

  @Test
  void aLegacyTableIsNotAppendedTo() throws IOException {
    org.apache.commons.io.FileUtils.copyDirectory(
        corpus().resolve("v0.15-v1-files").toFile(), new File(path()));
    assertThatThrownBy(() -> append("SELECT bigint(null) AS x"))
        .hasMessageContaining("file format 0.1");
    writer(load()).mode(SaveMode.Overwrite).save(path());
    append("SELECT bigint(null) AS x");
    assertThat(load().where("x IS NOT NULL").count()).isEqualTo(3);
  }
}
