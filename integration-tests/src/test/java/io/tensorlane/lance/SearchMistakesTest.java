package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.api.LanceTable;
import io.tensorlane.api.VectorSearch;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Making the DataFrame is all that these tests do, unless they say otherwise, so each error comes
 * from the driver.
 */
@Tag("smoke")
class SearchMistakesTest extends LanceTestBase {
  @BeforeEach
  void create() {
    writer("SELECT id, array(1f, float(id)) AS v, array(1f, 2f) AS plain FROM range(10)")
        .option("vectorColumns", "v:2")
        .save(path());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      textBlock =
          """
      'v', array(1, 2, 3)                            | has 3 values, and the vectors of column 'v' have 2
      'w', array(1, 2)                               | has no column 'w'
      'plain', array(1, 2)                           | not stored as vectors of floats
      'v', array(1, null)                            | an array of numbers without nulls
      'v', array(1, 1e300)                           | finite numbers
      'v', 'text'                                    | an array of numbers
      'v'                                            | needs the argument query_vector
      'v', array(0, 0), distance_type => 'cosine'    | all zeros
      'v', array(1, 2), 0                            | num_results cannot be 0
      'v', array(1, 2), 1.5                          | must be a whole number
      'v', array(1, 2), nprobes => -1                | nprobes cannot be -1
      'v', array(1, 2), top => 1                     | no place for the argument top
      'v', array(1, 2), vector_column => 'v'         | vector_column twice
      'v', array(1, 2), distance_type => 'manhattan' | l2, cosine, dot
      'v', array(1, 2), version => 7                 | has no version 7
      'v', array(1, 2), filter => 'absent = 1'       | `absent`
      'v', array(1, 2), filter => 'id = 1) OR (true' | PARSE_SYNTAX_ERROR
      """)
  void inSql(String arguments, String message) {
    assertThatThrownBy(
            () -> spark.sql("SELECT * FROM vector_search('" + path() + "', " + arguments + ")"))
        .hasMessageContaining(message);
  }

  @Test
  void aViewMustBeTheWholeTable() {
    load().where("id > 3").createOrReplaceTempView("some");
    assertThatThrownBy(() -> LanceTable.forName(spark, "some"))
        .hasMessageContaining("'some' is not a Lance table");
    assertThatThrownBy(() -> LanceTable.forPath(spark, path() + "x"))
        .hasMessageContaining("does not exist");
  }

  @Test
  void inAJoin() {
    VectorSearch search = table().vectorSearch("v");
    writer("SELECT array(1f, 2f, 3f) AS q").option("vectorColumns", "q:3").save(path() + "3");
    assertThatThrownBy(() -> search.nearestJoin(reader().load(path() + "3"), "q"))
        .hasMessageContaining("has 3 values");
    assertThatThrownBy(() -> search.nearestJoin(load(), "id"))
        .hasMessageContaining("must be an array of numbers");
    assertThatThrownBy(() -> search.nearestJoin(load().withColumnRenamed("id", "neighbor"), "v"))
        .hasMessageContaining("has a column 'neighbor'");
    assertThatThrownBy(() -> search.filter("rand() < 0.5").nearestJoin(load(), "v"))
        .hasMessageContaining("cannot apply the filter");
    // Only a task can see the length of a plain array.
    assertThat(
            messages(
                catchThrowable(
                    search.nearestJoin(spark.sql("SELECT array(id) AS q FROM range(1)"), "q")
                        ::collectAsList)))
        .contains("has 1 values");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      v     | HNSW     |                 |    | IVF_FLAT, IVF_PQ, BTREE, BITMAP, ZONEMAP
      id    | IVF_FLAT |                 |    | not stored as vectors
      plain | BTREE    |                 |    | a BTREE index needs numbers
      v     | IVF_PQ   |                 |    | needs at least 256 rows
      v     | IVF_FLAT | num_partitions  | 11 | needs at least 11 rows
      v     | IVF_FLAT | num_partitions  | 0  | a whole number from 1
      v     | IVF_FLAT | num_sub_vectors | 2  | has no option 'num_sub_vectors'
      """)
  void inAnIndex(String column, String type, String option, String value, String message) {
    assertThatThrownBy(
            () ->
                table()
                    .createIndex(column, type, option == null ? Map.of() : Map.of(option, value)))
        .hasMessageContaining(message);
    assertThat(latestVersion()).isEqualTo(1);
  }

  @Test
  void aQueryFromAWithClauseIsRefused() {
    assertThat(
            failureOf(
                "WITH q AS (SELECT array(1F, 2F) AS e) SELECT * FROM vector_search('t.lance', 'v', (SELECT e FROM q))"))
        .contains("WITH clause");
  }
}
