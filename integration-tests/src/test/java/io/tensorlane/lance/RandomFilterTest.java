package io.tensorlane.lance;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/**
 * The session's zone is not UTC. The reference is Spark alone, on rows that never were in Lance.
 */
class RandomFilterTest extends LanceTestBase {
  private static final int PREDICATES = Integer.getInteger("tensorlane.predicates", 40);

  private final Map<String, DataType> columns = new LinkedHashMap<>();
  private RandomData data;

  @ParameterizedTest
  @ValueSource(strings = {"none", "BTREE", "BITMAP", "ZONEMAP"})
  void givesTheSameRowsAsSparkAlone(String index) {
    data = new RandomData(index.hashCode() + Long.getLong("tensorlane.firstSeed", 0));
    Dataset<Row> rows = store(index);
    List<Column> predicates =
        Stream.generate(() -> predicate(data.random.nextInt(3))).limit(PREDICATES).toList();
    int pushed = 0;
    for (Column predicate : predicates) {
      spark
          .conf()
          .set("spark.sql.files.maxPartitionBytes", data.random.nextInt(8) == 0 ? 2000 : 1 << 27);
      Dataset<Row> query = load().where(predicate).select("id", "s");
      pushed += plan(query).contains("filter: ") ? 1 : 0;
      assertThat(bytes(query))
          .as("%s%n%s", predicate, plan(query))
          .isEqualTo(bytes(rows.where(predicate).select("id", "s")));
    }
    assertThat(pushed).isGreaterThan(PREDICATES / 2);

    assertThat(ids(rows.where("id < 340 AND c3 IN (0, 2)").selectExpr("c3 AS id").distinct()))
        .containsExactly(0L, 2L);
    for (String range :
        List.of(
            "c3 < 2 AND c3 >= 0",
            "c3 <= 2 AND c3 > 0",
            "c3 >= 0 AND c3 < 2",
            "c3 > 0 AND c3 <= 2",
            "c3 < 0 AND c3 > 2")) {
      assertThat(ids(load().where(range))).as(range).isEqualTo(ids(rows.where(range)));
    }
    for (String column : columns.keySet()) {
      Column key =
          data.pick(
              List.of(
                  col(column).asc(),
                  col(column).desc(),
                  col(column).asc_nulls_last(),
                  col(column).desc_nulls_first()));
      assertThat(bytes(load().orderBy(key, col("id")).limit(90).select("id")))
          .as("%s", key)
          .isEqualTo(bytes(rows.orderBy(key, col("id")).limit(90).select("id")));
    }
  }

  /** Some rows are deleted, and some are added after the indexes were built. */
  private Dataset<Row> store(String index) {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    StructType schema = new StructType();
    for (DataType type : RandomData.SCALARS) {
      schema = schema.add("c" + schema.size(), type);
    }
    Stream.of(schema.fields()).forEach(field -> columns.put(field.name(), field.dataType()));
    Dataset<Row> rows =
        data.rows(spark, schema.add("s", "struct<n: int, t: struct<text: string>>"), 400);
    writer(rows.where("id < 340")).option("max_rows_per_file", 100).save(path());
    try (org.lance.Dataset table = sdk()) {
      for (String column : index.equals("none") ? Set.<String>of() : columns.keySet()) {
        if (!(columns.get(column) instanceof DecimalType
            || columns.get(column) instanceof BinaryType)) {
          IndexParams params =
              IndexParams.builder()
                  .setScalarIndexParams(ScalarIndexParams.create(index.toLowerCase(Locale.ROOT)))
                  .build();
          table.createIndex(
              List.of(column), IndexType.valueOf(index), Optional.empty(), params, true);
        }
      }
      table.delete("id % 11 = 3");
    }
    writer(rows.where("id >= 340")).mode(SaveMode.Append).save(path());
    columns.put("s.n", DataTypes.IntegerType);
    columns.put("s.t.text", DataTypes.StringType);
    return rows.where("id % 11 != 3 OR id >= 340");
  }

  private Column predicate(int depth) {
    return switch (depth == 0 ? 3 + data.random.nextInt(4) : data.random.nextInt(4)) {
      case 0 -> predicate(depth - 1).and(predicate(depth - 1));
      case 1, 2 -> predicate(depth - 1).or(predicate(depth - 1));
      case 3 -> not(depth == 0 ? leaf() : predicate(depth));
      default -> leaf();
    };
  }

  private Column range(Column column, Column low, Column high) {
    Column lower = data.random.nextBoolean() ? column.gt(low) : column.geq(low);
    Column upper = data.random.nextBoolean() ? column.lt(high) : column.leq(high);
    return data.random.nextBoolean() ? lower.and(upper) : upper.and(lower);
  }

  private Column leaf() {
    String name = data.pick(List.copyOf(columns.keySet()));
    DataType type = columns.get(name);
    Column column = col(name);
    Supplier<Column> value = () -> lit(data.scalar(type)).cast(type);
    return switch (data.random.nextInt(type instanceof StringType ? 20 : 14)) {
      case 0 -> column.equalTo(value.get());
      case 1 -> column.notEqual(value.get());
      case 2 -> column.lt(value.get());
      case 3 -> column.leq(value.get());
      case 4 -> column.gt(value.get());
      case 5 -> value.get().leq(column);
      case 6 -> column.eqNullSafe(value.get());
      case 7 -> column.isNull();
      case 8 -> column.isNotNull();
      case 9 -> column.isin(Stream.generate(value).limit(data.pick(List.of(2, 5, 15))).toArray());
      case 10 -> column.isin(value.get(), data.random.nextBoolean() ? lit(null) : value.get());
      case 11 -> range(column, value.get(), value.get());
      case 12 -> column.lt(value.get()).or(column.geq(value.get()));
      case 13 -> column.cast("string").contains("1");
      case 14, 15 -> column.startsWith(value.get());
      case 16 -> column.endsWith(value.get());
      case 17, 18 -> column.contains(value.get());
      default -> column.like(data.pick(List.of("a%", "a\\%", "a\\_%", "%b", "a_c", "%'%")));
    };
  }
}
