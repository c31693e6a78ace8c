package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.connector.interop.ScalaCollections;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query for few rows or fields of a wide table reads little more than those. */
@Tag("smoke")
@Tag("slow")
class SelectiveReadTest extends LanceTestBase {
  private static final int ROWS = 4000;

  private long tableBytes;

  @BeforeEach
  void store() throws IOException {
    spark.conf().set("spark.sql.files.openCostInBytes", 1 << 16);
    writer(
            spark
                .range(ROWS)
                .coalesce(1)
                .selectExpr(
                    "id",
                    "int(id div 100) AS day",
                    "id * 7919 % 10007 AS user",
                    "named_struct('width', int(id % 200), 'image',"
                        + " aes_encrypt(rpad(string(id), 2000), '0123456789abcdef')) AS photo")
                .selectExpr("*", "array(photo) AS album"))
        .option("max_rows_per_file", 1000)
        .save(path());
    tableBytes = dataFiles().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  /** As PySpark makes it, with no known size. */
  private Dataset<Row> users(long... users) {
    List<Row> rows = LongStream.of(users).mapToObj(RowFactory::create).toList();
    return spark.createDataFrame(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(rows),
        StructType.fromDDL("user bigint"));
  }

  /** By the metric of the SQL tab. */
  private double shareReadBy(Runnable action) throws TimeoutException {
    AtomicLong bytes = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            ScalaCollections.toList(task.taskInfo().accumulables()).stream()
                .filter(metric -> metric.name().contains("bytes read"))
                .forEach(
                    metric -> bytes.addAndGet(Long.parseLong(metric.update().get().toString())));
          }
        };
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    try {
      action.run();
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }
    return (double) bytes.get() / (double) tableBytes;
  }

  private void assertReadsLittle(Dataset<Row> query, int rows) throws TimeoutException {
    double own = List.of(query.columns()).contains("photo") ? 0.9 * rows / ROWS : 0;
    assertThat(shareReadBy(() -> assertThat(query.collectAsList()).hasSize(rows)))
        .as(() -> plan(query))
        .isStrictlyBetween(own, 0.04);
  }

  @Test
  void aQueryReadsTheFieldsAndRowsThatItKeeps() throws TimeoutException {
    assertThat(shareReadBy(() -> load().collectAsList())).isBetween(0.95, 1.1);

    assertReadsLittle(load().selectExpr("sum(photo.width)"), 1);
    assertReadsLittle(load().select("album.width"), ROWS);
    assertReadsLittle(load().where("photo.width = 7"), 20);
    assertReadsLittle(load().where("day = 3"), 100);
    assertReadsLittle(load().where("id % 100 = 3"), 40);
    assertReadsLittle(load().where("_rowid IN (1, 500, 4294967299)"), 3);
    assertReadsLittle(load().orderBy(functions.expr("sin(user)")).limit(10), 10);
    assertReadsLittle(load().limit(10), 10);
    Dataset<Row> sample = sql("SELECT * FROM $t TABLESAMPLE (1 PERCENT) REPEATABLE (5)");
    assertReadsLittle(sample, (int) sample.count());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJoinReadsTheRowsOfItsKeys(boolean adaptive) throws TimeoutException {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);

    assertReadsLittle(load().join(users(0, 7919, 5831, -1), "user"), 3);
    assertReadsLittle(users(0, 7919, -1).join(load(), "user", "left"), 3);
    // The column is an int, and the keys are longs.
    assertReadsLittle(load().join(users(3, 1L << 32).toDF("day"), "day"), 100);
    assertReadsLittle(load().select("*", "_rowid").join(users(1, 2).toDF("_rowid"), "_rowid"), 2);

    String days = folder.resolve("days").toString();
    spark.range(40).selectExpr("int(id) AS day", "string(id) AS name").write().parquet(days);
    assertReadsLittle(load().join(spark.read().parquet(days).where("name = '3'"), "day"), 100);
  }

  @Test
  void aChangeReadsTheRowsThatItChanges() throws TimeoutException {
    users(0, 7919, -1).createOrReplaceTempView("users");

    for (String statement :
        List.of(
            "MERGE INTO $t t USING users ON t.user = users.user WHEN MATCHED THEN UPDATE SET day = -1"
                + " WHEN NOT MATCHED THEN INSERT (id, user, day) VALUES (-1, users.user, -1)",
            "UPDATE $t SET day = -1 WHERE photo.width = 7",
            "DELETE FROM $t WHERE photo.width = 8")) {
      assertThat(shareReadBy(() -> sql(statement))).as(statement).isStrictlyBetween(0.0, 0.02);
    }
    assertThat(load().count()).isEqualTo(ROWS + 1 - 20);
    assertThat(load().where("day = -1 AND length(photo.image) > 2000").count()).isEqualTo(22);
  }

  @Test
  void aTableOfTheSessionCatalogGainsAlike() throws TimeoutException {
    spark.sql("CREATE TABLE selective USING lance LOCATION '%s'".formatted(path()));
    try {
      assertReadsLittle(spark.sql("SELECT sum(photo.width) FROM selective"), 1);
      assertReadsLittle(spark.table("selective").join(users(0, 7919), "user"), 2);
    } finally {
      spark.sql("DROP TABLE selective");
    }
  }

  @Test
  void aCloneAndABranchGiveSomeOfTheRowsThatTheyBorrow() {
    sql("DELETE FROM $t WHERE id = 7");
    String clone = folder.resolve("clone").toString();
    try (org.lance.Dataset table = sdk()) {
      table.shallowClone(clone, org.lance.Ref.ofMain(2)).close();
      table.createBranch("dev", org.lance.Ref.ofMain(2)).close();
    }

    for (String borrower : List.of(clone, path() + "/tree/dev")) {
      Dataset<Row> rows = reader().load(borrower).where("photo.width = 7").select("id", "photo");
      assertThat(bytes(rows))
          .hasSize(19)
          .isEqualTo(bytes(load().where("photo.width = 7").select("id", "photo")));
    }
  }

  @Test
  void explainShowsWhatWasPushed() {
    assertThat(plan(load().select("photo.width", "album.width")))
        .contains("nested fields: photo.width and album.width");
    assertThat(plan(load().where("id % 100 = 3"))).containsPattern("early filter: .*id % 100");
    assertThat(plan(load().sample(0.25, 9))).contains("sample: 25.00% with seed 9");
    assertThat(plan(load().join(users(1), "user"))).contains("dynamicpruningexpression(user");
    assertThat(tasks(load().where("_rowid = 99999999999999"))).isLessThan(2);
  }

  @Test
  void aSeededSampleIsTheSameForAnyColumnsAndTasks() {
    Dataset<Row> sample = load().where("id % 2 = 0").sample(0.5, 42);
    List<Long> ids = ids(sample);
    assertThat(ids)
        .hasSizeBetween(900, 1100)
        .isNotEqualTo(ids(load().where("id % 2 = 0").sample(0.5, 43)));
    assertThat(ids(sample.sample(0.5, 42))).hasSizeBetween(420, 580).isSubsetOf(ids);

    spark.conf().set("spark.sql.files.maxPartitionBytes", 1 << 20);
    assertThat(sample.collectAsList().stream().map(row -> row.getLong(0))).isEqualTo(ids);
    assertThat(sample.count()).isEqualTo(ids.size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSideThatChangesIsEvaluatedOnceForItsKeysAndTheJoin(boolean reuse) {
    spark.conf().set("spark.sql.exchange.reuse", reuse);
    Dataset<Row> random =
        spark.createDataFrame(
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(Collections.nCopies(20, ROWS))
                .map(rows -> RowFactory.create(ThreadLocalRandom.current().nextLong(rows))),
            StructType.fromDDL("id bigint"));
    Dataset<Row> joined = load().join(random, "id");

    assertThat(plan(joined)).contains("dynamicpruning");
    assertThat(joined.collectAsList()).hasSize(20);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM range(999) o WHERE EXISTS (SELECT * FROM %s WHERE b = o.id AND length(photo.image) > a)",
        "SELECT id FROM range(999) WHERE id IN (SELECT b FROM %s WHERE length(photo.image) > a)",
        "SELECT id FROM range(999) o WHERE (SELECT max(length(photo.image) + a) FROM %s WHERE b = o.id) > 0",
        "SELECT o.id FROM range(999) o, LATERAL (SELECT * FROM %s WHERE b = o.id) WHERE length(photo.image) > a"
      })
  void aJoinInASubqueryKeepsTheColumnsOfItsSmallSide(String query) {
    String keys = folder.resolve("keys").toString();
    spark.range(3).selectExpr("500 + id a", "1 + id key", "100 + id b").write().parquet(keys);
    String join = "$t t JOIN parquet.`%s` ON t.id = key".formatted(keys);

    assertThat(ids(sql(query.formatted(join)))).containsExactlyInAnyOrder(100L, 101L, 102L);
  }

  @Test
  void aJoinLosesNoRowIfItsPlanIsOptimizedAgain() {
    Dataset<Row> keys =
        users(LongStream.range(-30_000, 10_007).toArray()).selectExpr("-user AS negative", "user");
    Dataset<Row> joined = load().join(keys, "user").select("negative", "photo");
    LogicalPlan optimized = joined.queryExecution().optimizedPlan();

    assertThat(optimized.toString()).contains("SharedRows");
    assertThat(
            spark.sessionState().executePlan(optimized, CommandExecutionMode.ALL()).toRdd().count())
        .isEqualTo(ROWS);
  }

  @Test
  void aSeededSampleIsTheSameWithOrWithoutARandomColumn() {
    Dataset<Row> numbered = load().withColumn("number", functions.monotonically_increasing_id());
    Dataset<Row> sample = numbered.sample(0.5, 1).sample(0.5, 1);
    Dataset<Row> numbers = sample.select("id", "number");

    assertThat(numbers.collectAsList().stream().map(row -> row.getLong(0)))
        .hasSizeBetween(900, 1100)
        .isEqualTo(ids(sample));
    assertThat(text(numbers)).isSubsetOf(text(numbered.select("id", "number")));
    assertThat(ids(numbered.select("id", "number", "_rowaddr").sample(0.5, 1).where("number >= 0")))
        .isEqualTo(ids(load().sample(0.5, 1)));
  }

  @Test
  void seededRandomRowsAreTheSameForAnyColumns() {
    spark.conf().set("spark.sql.files.maxPartitionBytes", 1 << 20);

    for (Dataset<Row> some :
        List.of(
            load().where("rand(1) < 0.1"),
            load().sample(/* withReplacement= */ true, 0.1, 1),
            load().union(load()).sample(0.1, 1),
            load().where("monotonically_increasing_id() % 7 = 0"))) {
      assertThat(some.collectAsList().stream().map(row -> row.getLong(0)).sorted())
          .isNotEmpty()
          .isEqualTo(ids(some));
    }
    assertThat(tasks(load().select("id"))).isLessThan(tasks(load()));
  }

  @Test
  void aUsersRowNumbersCountAllRowsWhateverTheirName() {
    Dataset<Row> numbered =
        load().withColumn("__row_id", functions.monotonically_increasing_id()).where("id = 7");

    assertThat(numbered.first().<Long>getAs("__row_id")).isEqualTo(7);
  }

  @Test
  void aJoinWithTooManyKeysForAFilterLosesNoRow() {
    Dataset<Row> joined = load().join(users(LongStream.range(-30_000, 10_007).toArray()), "user");

    assertThat(plan(joined)).contains("dynamicpruning");
    assertThat(joined.collectAsList()).hasSize(ROWS);
  }

  @Test
  void aConditionIsNotEvaluatedWithoutTheOneThatGuardsIt() {
    spark.conf().set("spark.sql.ansi.enabled", true);
    // The guard reads the images, and so is left to Spark.
    String guarded = "length(photo.image) * (id - 1500) <> 0 AND 10 div (id - 1500) > 0";

    assertThat(load().where(guarded).collectAsList()).hasSize(10);
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        load()
                            .where("10 / (id - 1500) > 1")
                            .orderBy("user")
                            .limit(1)
                            .collectAsList())))
        .contains("DIVIDE_BY_ZERO");
  }

  @Test
  void aSubqueryUnderAnOrIsLeftToSpark() {
    users(7919).createOrReplaceTempView("users");

    assertThat(
            sql("SELECT * FROM $t WHERE id = 5 OR user IN (SELECT * FROM users)").collectAsList())
        .hasSize(2);
  }

  @Test
  void aUsersFunctionRunsOnceForEachRow() {
    LongAccumulator calls = spark.sparkContext().longAccumulator();
    UDF1<Long, Boolean> counted =
        id -> {
          calls.add(1);
          return id < 5;
        };
    spark.udf().register("counted", counted, DataTypes.BooleanType);

    assertThat(load().where("counted(id)").collectAsList()).hasSize(5);
    assertThat(calls.value()).isEqualTo(ROWS);
  }
}
