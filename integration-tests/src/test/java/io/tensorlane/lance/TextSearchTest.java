package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Full-text and hybrid search, against a plain reference. */
@Tag("smoke")
class TextSearchTest extends LanceTestBase {
  private final Random random = new Random(Long.getLong("tensorlane.firstSeed", 0));
  private final Map<Long, List<String>> documents = new TreeMap<>();

  /** Most are rare, so that a part of an index lacks them. None is a stop word, or has a stem. */
  private String word() {
    int number = (int) Math.pow(4096, random.nextDouble());
    return Integer.toString(number + 64, 4)
        .chars()
        .mapToObj(digit -> "bkmz".substring(digit - '0', digit - '0' + 1))
        .collect(Collectors.joining());
  }

  private void store(int from, int to) {
    List<Row> rows = new ArrayList<>();
    for (long id = from; id < to; id++) {
      List<String> words = Stream.generate(this::word).limit(random.nextInt(9)).toList();
      documents.put(id, words);
      rows.add(
          RowFactory.create(
              id, words.isEmpty() ? null : String.join(", ", words).toUpperCase(Locale.ROOT)));
    }
    writer(spark.createDataFrame(rows, StructType.fromDDL("id BIGINT, text STRING")).coalesce(1))
        .option("max_rows_per_file", 60)
        .mode("append")
        .save(path());
  }

  private static boolean near(String word, List<String> document, int edits) {
    return document.stream()
        .anyMatch(
            token ->
                UTF8String.fromString(token).levenshteinDistance(UTF8String.fromString(word))
                    <= edits);
  }

  private static boolean follows(List<String> document, List<String> words, int slop) {
    return IntStream.range(0, document.size())
        .anyMatch(
            i ->
                document.get(i).equals(words.get(0))
                    && document
                        .subList(i + 1, Math.min(document.size(), i + 2 + slop))
                        .contains(words.get(1)));
  }

  private void assertMatchesTheReference(int queries) {
    for (int query = 0; query < queries; query++) {
      List<String> words = Stream.generate(this::word).distinct().limit(2).toList();
      int edits = query / 3 % 2;
      String text = "'%s'".formatted(String.join(" ", words));
      String condition =
          switch (query % 3) {
            case 0 -> "lance_match(text, %s, 'fuzziness=%d')".formatted(text, edits);
            case 1 -> "lance_match(text, %s, 'operator=and, fuzziness=%d')".formatted(text, edits);
            default -> "lance_match_phrase(text, %s, %d)".formatted(text, edits);
          };
      java.util.function.Predicate<List<String>> reference =
          switch (query % 3) {
            case 0 -> document -> words.stream().anyMatch(word -> near(word, document, edits));
            case 1 -> document -> words.stream().allMatch(word -> near(word, document, edits));
            default -> document -> follows(document, words, edits);
          };
      long least = random.nextBoolean() ? 0 : random.nextInt(150);
      assertThat(ids(load().where(condition + (least == 0 ? "" : " AND id >= " + least))))
          .as(condition)
          .isEqualTo(
              documents.keySet().stream()
                  .filter(id -> id >= least && reference.test(documents.get(id)))
                  .toList());
    }
  }

  @Test
  void theMatchesAreRightWhateverTheIndexCovers() {
    int queries = Integer.getInteger("tensorlane.predicates", 12);
    store(0, 180);
    assertMatchesTheReference(6);
    table().createIndex("text", "INVERTED", Map.of("num_segments", 3));
    assertMatchesTheReference(queries);
    store(180, 240);
    sql("DELETE FROM $t WHERE id % 9 = 0");
    documents.keySet().removeIf(id -> id % 9 == 0);
    assertMatchesTheReference(queries);
    table().refreshIndex("text_idx");
    store(240, 300);
    assertMatchesTheReference(queries);
    new OtherClient(path()).optimizeIndexes(0);
    store(300, 330);
    assertThat(plan(load().where("lance_match(text, 'b')"))).contains("indexed fragments 5");
    assertThat(table().indexes().first().<Integer>getAs("num_segments")).isEqualTo(2);
    assertMatchesTheReference(queries);
  }

  private void storeAnimals() {
    writer(
            """
            SELECT id, title, body, array(float(id), 0F) AS v FROM VALUES
              (0L, 'Foxes', 'The quick brown fox jumps over the lazy dog'), (1L, 'Dogs', 'A dog, a dog and another dog'),
              (2L, 'Cafés', 'Coffee'), (3L, null, 'Quickly, the fox! It''s here') AS t(id, title, body)""")
        .option("vectorColumns", "v:2")
        .save(path());
  }

  private List<Long> inOrder(Dataset<Row> found) {
    return found.collectAsList().stream().map(row -> row.<Long>getAs("id")).toList();
  }

  @Test
  void searchRanksAndFiltersFirst() {
    storeAnimals();
    assertThatThrownBy(() -> table().search("dog")).hasMessageContaining("search_columns");
    table().createIndex("body", "INVERTED");
    load().cache().createOrReplaceTempView("animals");

    Dataset<Row> best = spark.sql("SELECT * FROM search('animals', 'Dogs', 5)");
    assertThat(best.columns()).containsExactly("id", "title", "body", "v", "_score");
    assertThat(inOrder(best)).containsExactly(1L, 0L);
    assertThat(inOrder(table().search("dog", Map.of("k", 1)))).containsExactly(1L);
    assertThat(inOrder(table().search("dog", Map.of("k", 1, "offset", 1)))).containsExactly(0L);
    assertThat(inOrder(table().search("dog", Map.of("k", 1, "filter", "id % 2 = 0"))))
        .containsExactly(0L);
    assertThat(
            inOrder(table().search("dog", Map.of("k", 1, "filter", "id = 0", "prefilter", false))))
        .isEmpty();
    assertThat(inOrder(table().search("the foxes dog", Map.of("operator", "AND"))))
        .containsExactly(0L);
    assertThat(inOrder(table().search("cafe", Map.of("search_columns", List.of("title", "BODY")))))
        .containsExactly(2L);
    assertThat(table().search("dog", Map.of("columns", "id", "with_row_id", true)).columns())
        .containsExactly("id", "_rowid", "_score");
    assertThat(table().search("").count() + table().search("the ') OR (").count()).isZero();
    assertThat(ids(spark.sql("SELECT id FROM animals WHERE lance_match(body, 'dog')")))
        .containsExactly(0L, 1L);
    spark.catalog().clearCache();
  }

  @Test
  void conditionsCombineAndGiveTheirScore() {
    storeAnimals();
    table().createIndex("body", "INVERTED", Map.of("with_position", false));

    assertThat(ids(sql("SELECT id FROM $t WHERE lance_multi_match('dog cafe', title, body)")))
        .containsExactly(0L, 1L, 2L);
    assertThat(
            ids(
                sql(
                    "SELECT id FROM $t WHERE lance_multi_match('fox dog', 'operator=AND', title, body)")))
        .containsExactly(0L);
    assertThat(
            ids(
                sql(
                    "SELECT id FROM $t WHERE lance_match(body, 'fox') AND lance_match_phrase(body, 'lazy dogs')")))
        .containsExactly(0L);
    assertThat(sql("SELECT count(*) FROM $t WHERE lance_match(body, 'fox')").first().getLong(0))
        .isEqualTo(2);
    assertThat(text(sql("SELECT DISTINCT _score FROM $t"))).containsExactly("{null}");
    float score =
        sql("SELECT _score FROM $t WHERE lance_match(body, 'coffee')").first().getFloat(0);
    assertThat(
            sql("SELECT _score FROM $t WHERE lance_match(body, 'coffee', 'boost=2')")
                .first()
                .getFloat(0))
        .isPositive()
        .isEqualTo(2 * score);

    sql("UPDATE $t SET title = 'x' WHERE lance_match(body, 'coffee')");
    sql("DELETE FROM $t WHERE lance_match(body, 'fox')");
    assertThat(text(load().sort("id").select("title"))).containsExactly("{Dogs}", "{x}");
  }

  @Test
  void theTokenizersOptionsHoldForNewerRowsToo() {
    storeAnimals();
    table()
        .createIndex(
            "title",
            "INVERTED",
            Map.of("base_tokenizer", "whitespace", "lower_case", false, "stem", false));
    table().createIndex("body", "INVERTED", Map.of("base_tokenizer", "ngram"));
    append("SELECT 4L AS id, 'Dogs' AS title, 'toffee' AS body");

    assertThat(ids(load().where("lance_match(title, 'Dogs')"))).containsExactly(1L, 4L);
    assertThat(ids(load().where("lance_match(title, 'dogs Dog')"))).isEmpty();
    assertThat(ids(load().where("lance_match(body, 'offe', 'operator=AND')")))
        .containsExactly(2L, 4L);
    assertThat(ids(load().where("lance_match(body, 'offer', 'operator=AND')"))).isEmpty();
  }

  @Test
  void aConditionIsNotCopiedToAnEqualColumn() {
    writer("SELECT 1L AS id, 'databases' AS body, 'databases' AS exact").save(path());
    table().createIndex("exact", "INVERTED", Map.of("stem", false));
    sql("SELECT 'databases' AS body").localCheckpoint().createOrReplaceTempView("other");

    for (String from :
        List.of(
            "$t a WHERE body = exact AND",
            "$t a JOIN $t b ON a.body = b.exact WHERE",
            "$t a JOIN other o ON o.body = a.body WHERE")) {
      assertThat(ids(sql("SELECT a.id FROM " + from + " lance_match(a.body, 'database')")))
          .as(from)
          .containsExactly(1L);
    }
    assertThat(
            load()
                .select("body")
                .union(load().select("exact"))
                .where("lance_match(body, 'database')")
                .count())
        .isEqualTo(1);
  }

  @Test
  void newerRowsRankAsTheyWillAndTiesKeepTheirOrder() {
    writer("SELECT id, concat('w', id % 10, ' filler') AS text FROM range(0, 2000, 1, 2)")
        .save(path());
    table().createIndex("text", "INVERTED");
    append("SELECT 2000L AS id, 'w3 w3' AS text");

    for (int round = 0; round < 2; round++) {
      assertThat(
              IntStream.of(0, 2, 4)
                  .mapToObj(
                      offset -> inOrder(table().search("w3", Map.of("k", 2, "offset", offset)))))
          .containsExactly(List.of(2000L, 3L), List.of(13L, 23L), List.of(33L, 43L));
      table().refreshIndex("text_idx");
    }
  }

  @Test
  void accentsStopWordsAndOtherAlphabets() {
    writer("SELECT id, text FROM VALUES (0L, 'résumé writer'), (1L, 'привет') AS t(id, text)")
        .save(path());

    assertThat(ids(load().where("lance_match_phrase(text, ' the résumé writers')")))
        .containsExactly(0L);
    table().createIndex("text", "INVERTED", Map.of("language", "Turkish", "stem", false));
    assertThat(ids(load().where("lance_match(text, 'Résumés', 'fuzziness=1, prefix_length=2')")))
        .containsExactly(0L);
    assertThat(ids(load().where("lance_match(text, 'Привет')"))).containsExactly(1L);
    assertThatThrownBy(
            () -> ids(load().where("lance_match(text, 'привед', 'fuzziness=1, prefix_length=1')")))
        .hasMessageContaining("only for words in ASCII");
  }

  @Test
  void aRowThatMovedUnderItsStableIdIsFoundByItsNewText() {
    writer("SELECT 0L AS id, '' AS text").save(path() + "-model");
    new OtherClient(path()).createWithStableRowIds(path() + "-model");
    append("SELECT id, 'old' AS text FROM range(0, 3, 1, 1)");
    table().createIndex("text", "INVERTED");
    sql("UPDATE $t SET text = 'new' WHERE id = 1");

    for (int fragments : List.of(1, 2)) {
      assertThat(plan(table().search("old"))).contains("indexed fragments " + fragments);
      assertThat(List.of(ids(table().search("old")), ids(table().search("new"))))
          .containsExactly(List.of(0L, 2L), List.of(1L));
      table().refreshIndex("text_idx");
    }
  }

  @Test
  void hybridSearchFusesTheRanks() {
    storeAnimals();
    table().createIndex("body", "INVERTED");

    Dataset<Row> found =
        sql(
            "SELECT * FROM hybrid_search('%s', array(2.2, 0), 'dog', 3, candidates => 3, rrf_k => 1, columns => array('id'))"
                .formatted(path()));

    assertThat(
            text(found.selectExpr("id", "_distance IS NULL", "_score IS NULL", "_relevance_score")))
        .containsExactly(
            "{1, false, false, 0.75}", "{2, false, true, 0.5}", "{0, true, false, 0.33333334}");
    assertThat(
            inOrder(
                table()
                    .vectorSearch("v")
                    .filter("id <> 1")
                    .numResults(1)
                    .hybrid(List.of(2.2, 0), "dog", Map.of())))
        .containsExactly(0L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      textBlock =
          """
          id FROM $t WHERE lance_match(body, 'a') OR id = 1        | not under OR
          lance_match(body, 'a') FROM $t                           | WHERE clause
          id FROM $t WHERE lance_match(upper(body), 'a')           | on its text columns
          id FROM $t WHERE lance_match(id, 'a')                    | needs text
          id FROM $t WHERE lance_match(body, title)                | constant string
          id FROM $t WHERE lance_match(body, 'a', 'fuzziness=9')   | 0, 1 or 2
          id FROM $t WHERE lance_match(body, 'a', 'operator=xor')  | OR, AND
          id FROM $t WHERE lance_match(body, 'a', 'fuzz=1')        | no option 'fuzz'
          id FROM $t WHERE lance_match_phrase(body, 'a', -1)       | slop cannot be -1
          """)
  void mistakesFailOnTheDriver(String query, String message) {
    storeAnimals();
    assertThat(messages(catchThrowable(() -> tasks(sql("SELECT " + query))))).contains(message);
  }
}
