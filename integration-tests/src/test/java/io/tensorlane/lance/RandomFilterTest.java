package io.tensorlane.lance;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tensorlane.support.Python;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random filters, under random limits, sorts, caches and names of the table, at each stage in the
 * life of its indexes. The session's zone is not UTC. The reference is Spark alone, on rows that
 * never were in Lance.
 */
@Tag("slow")
class RandomFilterTest extends LanceTestBase {
  private static final int PREDICATES = Integer.getInteger("tensorlane.predicates", 14);
  private static final String SESSION_TABLE = "random_filters";

  private final Map<String, DataType> columns = new LinkedHashMap<>();
  private RandomData data;

  /** The rows that the table should hold. */
  private Dataset<Row> rows;

  private int queries;
  private int pushed;

  @AfterEach
  void dropTheSessionsTable() {
    spark.sql("DROP TABLE IF EXISTS " + SESSION_TABLE);
  }

  @ParameterizedTest
  @CsvSource({
    "nobody, none",
    "connector, BTREE",
    "connector, BITMAP",
    "connector, ZONEMAP",
    "segments, BTREE",
    "segments, ZONEMAP",
    "python, BTREE BITMAP ZONEMAP",
    "stable row ids, BTREE BITMAP ZONEMAP"
  })
  void givesTheSameRowsAsSparkAlone(String builder, String kinds) throws Exception {
    assumeTrue(!builder.equals("python") || Python.isPresent());
    data = new RandomData((builder + kinds).hashCode() + Long.getLong("tensorlane.firstSeed", 0));
    boolean stable = builder.equals("stable row ids");
    Dataset<Row> all = generate();
    store(all.where("id < 340"), stable);
    OtherClient other = new OtherClient(path());
    other.run(table -> table.delete("id BETWEEN 100 AND 139"));
    index(builder, List.of(kinds.split(" ")));
    other.run(table -> table.delete("id % 11 = 3"));
    writer(all.where("id >= 340")).mode(SaveMode.Append).save(path());
    rows = all.where("id NOT BETWEEN 100 AND 139 AND (id % 11 != 3 OR id >= 340)");
    spark.sql("CREATE TABLE %s USING lance LOCATION '%s'".formatted(SESSION_TABLE, path()));
    check(PREDICATES);
    checkRanges();

    String condition = "c3 <= 0 AND id > 120";
    sql("DELETE FROM $t WHERE " + condition);
    rows = rows.where("(" + condition + ") IS NOT TRUE");
    table().optimize(Map.of("target_rows_per_fragment", data.pick(List.of(100, 1000))));
    check(PREDICATES / 2);
    assertThat(pushed).isGreaterThan(queries / 2);
    if (builder.equals("nobody")) {
      columns.keySet().forEach(column -> checkTopRows(load(), rows, column, column));
    }
  }

  private Dataset<Row> generate() {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    spark.conf().set("spark.sql.adaptive.enabled", false);
    StructType schema = new StructType();
    for (DataType type : RandomData.SCALARS) {
      schema = schema.add("c" + schema.size(), type);
    }
    Stream.of(schema.fields()).forEach(field -> columns.put(field.name(), field.dataType()));
    columns.put("s.n", DataTypes.IntegerType);
    columns.put("s.t.text", DataTypes.StringType);
    DataType collated = DataType.fromDDL(SPARK_3 ? "string" : "string collate utf8_lcase");
    columns.put("collated", collated);
    return data.rows(spark, schema.add("s", "struct<n: int, t: struct<text: string>>"), 400)
        .withColumn("collated", col("s.t.text").cast(collated));
  }

  private void store(Dataset<Row> first, boolean stableRowIds) {
    if (stableRowIds) {
      writer(first.limit(0)).save(path() + "-model");
      new OtherClient(path()).createWithStableRowIds(path() + "-model");
    }
    writer(first.coalesce(1)).option("max_rows_per_file", 100).mode(SaveMode.Append).save(path());
  }

  private void index(String builder, List<String> kinds) throws Exception {
    List<String> forPython = new ArrayList<>(List.of("index", path()));
    for (int i = 0; i < RandomData.SCALARS.size(); i++) {
      String column = "c" + i;
      String kind = data.pick(kinds);
      DataType type = columns.get(column);
      if (builder.equals("connector")) {
        table()
            .createIndex(
                column,
                type instanceof BinaryType ? "BTREE" : kind,
                Map.of("num_segments", 1 + i % 3));
      } else if (!(type instanceof DecimalType || type instanceof BinaryType)) {
        switch (builder) {
          case "segments" -> new OtherClient(path()).indexInSegments(column, kind);
          case "stable row ids" -> new OtherClient(path()).index(column, kind);
          default -> forPython.add(column + "=" + kind);
        }
      }
    }
    if (builder.equals("python")) {
      Python.run(folder, "index_peer.py", forPython.toArray(String[]::new));
    }
  }

  private void check(int count) {
    for (int i = 0; i < count; i++) {
      Column random = predicate(data.random.nextInt(3));
      // No index has the id, so Lance applies that part to what an index has found.
      Column predicate =
          data.random.nextBoolean() ? random : random.and(col("id").gt(data.random.nextInt(380)));
      spark
          .conf()
          .set("spark.sql.files.maxPartitionBytes", data.random.nextInt(8) == 0 ? 2000 : 1 << 27);
      Dataset<Row> table =
          data.pick(
                  List.<Supplier<Dataset<Row>>>of(
                      this::load, () -> spark.table(name()), () -> spark.table(SESSION_TABLE)))
              .get();
      compare(table.where(predicate), rows.where(predicate), predicate);
      queries++;
      pushed += plan(load().where(predicate)).contains(", filter: ") ? 1 : 0;
    }
    spark.conf().unset("spark.sql.files.maxPartitionBytes");
  }

  private void compare(Dataset<Row> found, Dataset<Row> wanted, Column predicate) {
    Dataset<Row> query = found.select("id", "s");
    List<String> expected = bytes(wanted.select("id", "s"));
    String about = predicate + "\n" + plan(query);
    assertThat(bytes(query)).as(about).containsExactlyInAnyOrderElementsOf(expected);
    int limit = data.pick(List.of(1, 3, 21));
    assertThat(bytes(query.limit(limit)))
        .as("limit %d of %s", limit, about)
        .hasSize(Math.min(limit, expected.size()))
        .doesNotHaveDuplicates()
        .isSubsetOf(expected);
    switch (data.random.nextInt(8)) {
      case 0 -> assertThat(found.count()).as("count of %s", about).isEqualTo(expected.size());
      case 1 ->
          assertThat(found.isEmpty()).as("isEmpty of %s", about).isEqualTo(expected.isEmpty());
      case 2 -> {
        if (!expected.isEmpty()) {
          assertThat(found.select("id").first().getLong(0)).as(about).isIn(ids(wanted));
        }
      }
      case 3, 4 -> checkTopRows(found, wanted, data.pick(List.copyOf(columns.keySet())), about);
      case 5 -> {
        Dataset<Row> cached = found.select("id").limit(50).cache();
        assertThat(ids(cached))
            .as("cache of %s", about)
            .hasSize(Math.min(50, expected.size()))
            .isSubsetOf(ids(wanted));
        cached.unpersist();
      }
      default -> {}
    }
  }

  private void checkTopRows(Dataset<Row> found, Dataset<Row> wanted, String column, String about) {
    Column key =
        data.pick(
            List.of(
                col(column).asc(),
                col(column).desc(),
                col(column).asc_nulls_last(),
                col(column).desc_nulls_first()));
    int count = data.pick(List.of(2, 90));
    assertThat(bytes(found.orderBy(key, col("id")).limit(count).select("id")))
        .as("top %d by %s of %s", count, key, about)
        .isEqualTo(bytes(wanted.orderBy(key, col("id")).limit(count).select("id")));
  }

  private void checkRanges() {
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
    DataType plain = type instanceof StringType ? DataTypes.StringType : type;
    Supplier<Column> value = () -> lit(data.scalar(plain)).cast(type);
    if (data.random.nextInt(12) == 0) {
      return data.pick(List.of(col("c0"), col("c0").and(column.isin(value.get(), lit(null)))));
    }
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
      case 10 ->
          column.isin(
              value.get(), value.get(), data.random.nextBoolean() ? lit(null) : value.get());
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
