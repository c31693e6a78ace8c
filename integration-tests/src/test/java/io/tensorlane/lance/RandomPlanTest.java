package io.tensorlane.lance;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random nested fields of the rows that random filters, joins, sorts and samples leave, beside the
 * same rows in Parquet. The rows are wide, so that the scan looks for them before it fetches them.
 */
@Tag("slow")
class RandomPlanTest extends LanceTestBase {
  private static final int ROWS = 5000;
  private static final int QUERIES = 10;

  private RandomData data;
  private Dataset<Row> parquet;

  static IntStream seeds() {
    int first = Integer.getInteger("tensorlane.firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("tensorlane.histories", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesTheSameRowsAsParquet(int seed) {
    data = new RandomData(seed);
    store(/* stableRowIds= */ seed % 3 == 2);
    for (int i = 0; i < QUERIES; i++) {
      spark.conf().set("spark.sql.files.maxPartitionBytes", data.pick(List.of(900_000, 1 << 27)));
      spark.conf().set("spark.sql.adaptive.enabled", data.random.nextBoolean());
      spark.conf().set("spark.sql.autoBroadcastJoinThreshold", data.pick(List.of(-1, 100_000)));
      Dataset<Row> table =
          reader()
              .option("columnar", data.pick(List.of("auto", "true", "false")))
              .option("batch_size", data.pick(List.of("", "", "37")))
              .load(path());
      compare(table);
    }
  }

  private void store(boolean stableRowIds) {
    spark.conf().set("spark.sql.files.openCostInBytes", 0);
    for (String kind : List.of("datetime", "int96")) {
      spark.conf().set("spark.sql.parquet." + kind + "RebaseModeInWrite", "CORRECTED");
    }
    StructType nested =
        Stream.generate(() -> data.struct(3, 4))
            .filter(type -> !type.catalogString().contains("void"))
            .filter(type -> type.catalogString().indexOf("struct", 1) > 0)
            .findFirst()
            .orElseThrow();
    String reference = folder.resolve("parquet").toString();
    data.rows(spark, nested, ROWS)
        .selectExpr(
            "*",
            "int(id div 1500) AS day",
            "nullif(pmod(hash(id), 400), 0) AS user",
            "concat('k', pmod(hash(id, 1), 900)) AS name",
            "if(id % 97 = 0, double('NaN'), hash(id, 2) % 50 / 7d) AS score",
            "if(id % 13 = 0, null, named_struct('width', nullif(int(id % 9), 0), 'image',"
                + " aes_encrypt(rpad(string(id), 900), '0123456789abcdef'))) AS photo")
        .coalesce(1)
        .write()
        .parquet(reference);
    parquet = spark.read().parquet(reference);

    if (stableRowIds) {
      writer(parquet.limit(0)).save(path() + "-model");
      new OtherClient(path()).createWithStableRowIds(path() + "-model");
    }
    writer(parquet)
        .option("max_rows_per_file", data.pick(List.of(300, 2600, ROWS)))
        .mode(SaveMode.Append)
        .save(path());
    String deleted = data.pick(List.of("id < 0", "id % 7 = 1", "id BETWEEN 250 AND 1700"));
    new OtherClient(path()).run(table -> table.delete(deleted));
    parquet = parquet.where("NOT (" + deleted + ")");
    if (data.random.nextBoolean()) {
      new OtherClient(path()).index(data.pick(List.of("user", "name")), "BTREE");
    }
  }

  private void compare(Dataset<Row> table) {
    String first = condition();
    String second = data.random.nextBoolean() ? "true" : condition();
    // The alias gives each column another qualifier.
    Dataset<Row> found = table.where(first).alias("t").where(second);
    Dataset<Row> wanted = parquet.where(first).where(second);
    switch (data.random.nextInt(6)) {
      case 0, 1 -> {
        UnaryOperator<Dataset<Row>> join = join();
        found = join.apply(found);
        wanted = join.apply(wanted);
      }
      case 2 -> {
        Column key =
            functions.expr(data.pick(List.of("score", "name", "photo.width", "user * -2")));
        Column order = data.pick(List.of(key.asc(), key.desc(), key.asc_nulls_last()));
        int count = data.pick(List.of(1, 10, 1500));
        found = found.orderBy(order, col("id")).limit(count);
        wanted = wanted.orderBy(order, col("id")).limit(count);
      }
      case 3 -> {
        // The sample takes the same rows whatever else the query does.
        double share = data.pick(List.of(0.01, 0.5));
        Dataset<Row> sampled =
            spark.createDataset(ids(load().sample(share, 7)), Encoders.LONG()).toDF("id");
        found =
            data.random.nextBoolean()
                ? found.sample(share, 7)
                : found.withColumn("r", functions.rand()).sample(share, 7).where("r >= 0");
        wanted = wanted.join(sampled, "id", "left_semi");
      }
      case 4 -> {
        String rowId = data.pick(List.of("_rowid", "_rowaddr"));
        String some = "id %% %s = 3".formatted(data.pick(List.of(20, 1100)));
        Object[] ids =
            load().where(some).select(rowId).as(Encoders.LONG()).collectAsList().toArray();
        found = table.where(first).where(second).where(col(rowId).isin(ids));
        wanted = wanted.where(some);
      }
      default -> {}
    }

    Column[] fields = fields();
    List<String> expected = digests(wanted.select(fields));
    Dataset<Row> query = found.select(fields);
    assertThat(digests(query)).as(() -> plan(query)).isEqualTo(expected);
    if (data.random.nextInt(3) == 0) {
      assertThat(digests(query.limit(21)))
          .as(() -> plan(query))
          .hasSize(Math.min(21, expected.size()))
          .isSubsetOf(expected);
    }
  }

  /** Rare and common, in runs and scattered, for Lance and for Spark alone. */
  private String condition() {
    return data.pick(
        List.of(
            "true",
            "true",
            "day = 1",
            "day <> 2",
            "user < 5",
            "user > 150",
            "name = 'k7'",
            "name > 'k3'",
            "user % 50 = 3",
            "user % 3 <> 0",
            "photo.width = 7",
            "photo.width IS NULL",
            "photo IS NOT NULL",
            "length(photo.image) > 0 AND id > 20",
            "(score > 1 OR name LIKE '%1%2')"));
  }

  private UnaryOperator<Dataset<Row>> join() {
    String key = data.pick(List.of("user", "name", "day"));
    String kind = data.pick(List.of("inner", "inner", "left_semi", "right", "left", "left_anti"));
    Dataset<Row> some =
        parquet
            .where("id %% %s = 4".formatted(key.equals("day") ? 3100 : data.pick(List.of(30, 700))))
            .select(
                col("id").as("mark"),
                col(key).cast(key.equals("name") ? "string" : "bigint").as("other"));
    List<Row> keys = some.collectAsList();
    Dataset<Row> other =
        data.random.nextBoolean()
            ? spark.createDataFrame(keys, some.schema())
            : spark.createDataFrame(
                JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(keys),
                some.schema());
    if (data.random.nextInt(3) > 0) {
      return rows -> rows.join(other, col(key).equalTo(col("other")), kind);
    }
    String subquery =
        data.pick(
            List.of(
                "o.id IN (SELECT mark FROM joined WHERE length(photo.image) > 0)",
                "EXISTS (SELECT * FROM joined WHERE mark = o.id AND length(photo.image) > 0)",
                "(SELECT max(length(photo.image)) FROM joined WHERE mark = o.id) > 0"));
    return rows -> {
      rows.createOrReplaceTempView("found");
      rows.join(other, col(key).equalTo(col("other"))).createOrReplaceTempView("joined");
      return spark.sql("SELECT * FROM found o WHERE " + subquery);
    };
  }

  /** The id, and some columns or the fields inside them, through lists too. */
  private Column[] fields() {
    List<Column> fields = new ArrayList<>(List.of(col("id")));
    if (data.random.nextInt(4) > 0) {
      fields.add(col(data.pick(List.of("photo", "photo.image"))));
    }
    for (int i = data.random.nextInt(4); i >= 0; i--) {
      StructField column = data.pick(List.of(parquet.schema().fields()));
      Column field = col("`" + column.name() + "`");
      DataType type = column.dataType();
      while (data.random.nextInt(6) > 0) {
        DataType inner = type instanceof ArrayType array ? array.elementType() : type;
        if (inner instanceof StructType struct) {
          if (data.random.nextInt(4) == 0) {
            fields.add(field.isNull());
          }
          StructField child = data.pick(List.of(struct.fields()));
          field = field.getField(child.name());
          type =
              inner.equals(type) ? child.dataType() : DataTypes.createArrayType(child.dataType());
        }
      }
      fields.add(field);
    }
    return fields.toArray(Column[]::new);
  }

  /** Short enough for a message, and led by the id. */
  private static List<String> digests(Dataset<Row> rows) {
    return text(rows).stream()
        .map(row -> row.substring(0, row.indexOf(',')) + " " + row.hashCode())
        .sorted()
        .toList();
  }
}
