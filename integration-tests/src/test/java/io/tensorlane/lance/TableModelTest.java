package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.connector.lance.LanceCatalog;
import io.tensorlane.support.Python;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs random operations on a table and on a copy in memory, and compares every version. Each one
 * names the table by its path, in a Lance catalog or in the session's, and any name may be cached.
 */
class TableModelTest extends LanceTestBase {
  private static final int STEPS = 40;
  private static final String LISTED = "modelled";

  /** A column is a function of a number, so that the model needs only the numbers. */
  private enum Kind {
    NUMBER("BIGINT", "%s", "%s"),
    /** It is widened to a number. */
    SMALL("INT", "int(%s)", "bigint(%s)"),
    TEXT("STRING", "string(%s)", "bigint(%s)"),
    LIST("ARRAY<BIGINT>", "if(%1$s IS NULL, null, array(0L, %1$s))", "%s[1]"),
    STRUCT(
        "STRUCT<n: BIGINT>",
        "if(%1$s IS NULL, null, named_struct('n', %1$s))",
        "if(%1$s IS NULL, null, nvl(%1$s.n, -1))"),
    /** A struct that has got a field. */
    PAIR(
        "STRUCT<n: BIGINT, more: INT>",
        "if(%1$s IS NULL, null, named_struct('n', %1$s, 'more', int(null)))",
        "if(%1$s IS NULL, null, nvl(%1$s.n, -1))"),
    /** Stored as blobs by a backfill. The number 2 is empty. */
    BYTES(
        "BINARY",
        "binary(if(%1$s = 2, '', string(%1$s)))",
        "if(length(%1$s) = 0, 2, bigint(string(%1$s)))"),
    /** Stored as vectors by a backfill. */
    VECTOR("ARRAY<FLOAT>", "if(%1$s IS NULL, null, array(0F, float(%1$s)))", "bigint(%s[1])"),
    /** So wide that a scan looks for its rows before it fetches them. */
    WIDE(
        "STRUCT<n: BIGINT, pad: STRING>",
        "if(%1$s IS NULL, null, named_struct('n', %1$s, 'pad', hex(aes_encrypt(rpad(string(id), 600), '0123456789abcdef'))))",
        "if(%1$s IS NULL, null, nvl(%1$s.n, -1))");

    final String type;
    final String encode;
    final String decode;

    Kind(String type, String encode, String decode) {
      this.type = type;
      this.encode = encode;
      this.decode = decode;
    }
  }

  /** The columns beside id, and each id's numbers. A missing one is null. */
  private record Model(Map<String, Kind> columns, Map<Long, Map<String, Long>> rows) {
    Model copy() {
      Map<Long, Map<String, Long>> copied = new TreeMap<>();
      rows.forEach((id, row) -> copied.put(id, new HashMap<>(row)));
      return new Model(new LinkedHashMap<>(columns), copied);
    }
  }

  private final Map<Long, Model> versions = new TreeMap<>();
  private final Set<Long> tagged = new HashSet<>();
  private final Map<String, Model> branches = new TreeMap<>();
  private final Set<Long> forks = new HashSet<>();
  private final List<String> done = new ArrayList<>();
  private Model model =
      new Model(
          new LinkedHashMap<>(new TreeMap<>(Map.of("a", Kind.NUMBER, "w", Kind.WIDE))),
          new TreeMap<>());
  private final List<String> names = new ArrayList<>();
  private final Set<String> cached = new HashSet<>();
  private Random random;
  private long nextId;
  private String branchSuffix = "";

  static IntStream seeds() {
    int first = Integer.getInteger("tensorlane.firstSeed", 0);
    return IntStream.range(first, first + Integer.getInteger("tensorlane.histories", 2));
  }

  @AfterEach
  void forget() {
    spark.catalog().clearCache();
    spark.sql("DROP TABLE IF EXISTS " + LISTED);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyVersionMatchesTheModel(int seed) throws Exception {
    random = new Random(seed);
    spark.conf().set("spark.sql.files.openCostInBytes", 1000);
    sql(
        "CREATE TABLE $t (id BIGINT, a BIGINT, w %s) %s TBLPROPERTIES (max_rows_per_file = 9)"
            .formatted(Kind.WIDE.type, seed % 2 == 0 ? "" : "PARTITIONED BY (a)"));
    versions.put(1L, model.copy());
    spark.conf().set("spark.sql.catalog.c", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.c.root", folder.toString());
    names.addAll(List.of(name(), "c.table", LISTED));
    register();
    List<Runnable> operations =
        List.of(
            this::insert,
            this::insert,
            this::insert,
            this::delete,
            this::delete,
            this::update,
            this::update,
            this::merge,
            this::replaceRange,
            this::addColumn,
            this::backfill,
            this::backfill,
            this::updateColumn,
            this::updateColumn,
            this::index,
            this::refreshOrDropIndex,
            this::rename,
            this::dropColumn,
            this::optimize,
            this::optimize,
            this::index,
            this::index,
            this::restore,
            this::tag,
            this::vacuum,
            this::replaceWhere,
            this::replaceFromItself,
            this::replaceFromItself,
            this::fail,
            this::fail,
            this::cache,
            this::cache,
            this::stream,
            this::otherClient,
            this::partition,
            this::overwritePartitions,
            this::overwritePartitions,
            this::sort,
            this::widen,
            this::addField,
            this::appendOnce,
            this::branch,
            this::changeBranch,
            this::changeBranch);
    for (int step = 0; step < STEPS; step++) {
      long before = latestVersion();
      Model unchanged = model.copy();
      List<String> columns = List.copyOf(model.columns.keySet());
      List<Kind> kinds = List.copyOf(model.columns.values());
      operations.get(step == 0 ? 0 : random.nextInt(operations.size())).run();
      // A change may first record the distance of an index that it drops.
      LongStream.range(before + 1, latestVersion())
          .forEach(version -> versions.putIfAbsent(version, unchanged));
      versions.put(latestVersion(), model.copy());
      if (!columns.equals(List.copyOf(model.columns.keySet()))
          || !kinds.equals(List.copyOf(model.columns.values()))) {
        register();
      }
      assertMatches(load(), model);
      for (String name : cached) {
        assertMatches(spark.table(name), model);
      }
      assertFilters(spark.table(pick(names)));
      assertSelects(spark.table(pick(names)));
      assertSearches();
      branches.forEach((name, own) -> assertMatches(spark.table("c.table.branch_" + name), own));
    }
    versions.forEach(
        (version, old) -> assertMatches(reader().option("version", version).load(path()), old));
    assertThat(table().history().count()).isEqualTo(versions.size());
    if (System.getProperty(Python.PROPERTY) != null) {
      // Python's scan gives the places of blobs.
      List.copyOf(model.columns.keySet()).stream()
          .filter(column -> model.columns.get(column) == Kind.BYTES)
          .forEach(this::drop);
      assertThat(
              Python.run(folder, "lance_peer.py", "sorted_rows", path())
                  .replaceAll("(\\d)\\.0", "$1")
                  .replaceAll(", 'pad': '\\w+'|, 'more': None", "")
                  .replaceAll("\\[0, (\\d+)](?=[],])|'(\\d+)'|\\{'n': (\\d+)}", "$1$2$3"))
          .isEqualTo(
              lines(model).stream()
                  .map(line -> line.replace("null", "None").replaceAll("\\[0, (\\d+)]", "$1"))
                  .toList()
                  .toString());
    }
  }

  /** An index answers the first half of the filter, and Lance the second from its matches. */
  private void assertFilters(Dataset<Row> table) {
    long from = random.nextLong(nextId);
    String column = anyColumn();
    Dataset<Row> found = table.where("id >= %d AND %s IS NOT NULL".formatted(from / 2, column));
    found = model.columns.get(column) == Kind.NUMBER ? found.where(column + " > 40") : found;
    long least = model.columns.get(column) == Kind.NUMBER ? 41 : Long.MIN_VALUE;
    List<Long> expected =
        model.rows.keySet().stream()
            .filter(id -> id >= from / 2)
            .filter(
                id ->
                    Optional.ofNullable(model.rows.get(id).get(column))
                        .filter(value -> value >= least)
                        .isPresent())
            .toList();
    assertThat(ids(found)).as("%s", done).isEqualTo(expected);
    assertThat(found.select("id").as(Encoders.LONG()).takeAsList(2))
        .as("%s", done)
        .hasSize(Math.min(2, expected.size()))
        .isSubsetOf(expected);
  }

  /** Whole rows, by a condition that Lance cannot apply, an order, a join or a sample. */
  private void assertSelects(Dataset<Row> table) {
    List<Long> all = List.copyOf(model.rows.keySet());
    Dataset<Row> found = table.where("id % 3 = 1");
    List<Long> expected = all.stream().filter(id -> id % 3 == 1).toList();
    switch (random.nextInt(4)) {
      case 0 -> {
        found = found.orderBy(table.col("id").desc()).limit(4);
        expected = expected.subList(Math.max(0, expected.size() - 4), expected.size());
      }
      case 1 -> {
        found = found.join(spark.range(0, nextId, 5), "id");
        expected = expected.stream().filter(id -> id % 5 == 0).toList();
      }
      case 2 -> {
        // Spark samples a cached table itself.
        found = cached.isEmpty() ? found.sample(0.5, 3) : found;
        expected = cached.isEmpty() ? ids(found) : expected;
      }
      default -> {}
    }
    assertThat(found.collectAsList().stream().map(row -> row.getLong(0)).sorted())
        .as("%s", done)
        .containsExactlyElementsOf(expected)
        .isSubsetOf(all);
  }

  private void assertSearches() {
    String column = anyColumn();
    List<Long> numbers =
        model.rows.values().stream().map(row -> row.get(column)).filter(Objects::nonNull).toList();
    long wanted = numbers.isEmpty() ? 1 : pick(numbers);
    Dataset<Row> found;
    if (model.columns.get(column) == Kind.TEXT) {
      found = spark.table(pick(names)).where("lance_match(%s, '%d')".formatted(column, wanted));
    } else if (isStoredAsVectors(column)) {
      found =
          table()
              .vectorSearch(column)
              .numResults(1000)
              .upperBound(0.5)
              .nearestTo(List.of(0, wanted));
    } else {
      return;
    }
    assertThat(ids(found))
        .as("%s", done)
        .isEqualTo(
            model.rows.keySet().stream()
                .filter(id -> Objects.equals(model.rows.get(id).get(column), wanted))
                .toList());
  }

  private boolean isStoredAsVectors(String column) {
    return load().schema().apply(column).metadata().contains("arrow.fixed-size-list.size");
  }

  /** The session catalog keeps a list of the columns, which other names do not change. */
  private void register() {
    spark.sql("DROP TABLE IF EXISTS " + LISTED);
    spark.sql("CREATE TABLE %s USING lance LOCATION '%s'".formatted(LISTED, path()));
    cached.remove(LISTED);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void assertMatches(Dataset<Row> table, Model expected) {
    assertThat(List.of(table.columns()))
        .as("%s", done)
        .isEqualTo(Stream.concat(Stream.of("id"), expected.columns.keySet().stream()).toList());
    String[] numbers =
        Stream.concat(
                Stream.of("id"),
                expected.columns.entrySet().stream()
                    .map(column -> column.getValue().decode.formatted(column.getKey())))
            .toArray(String[]::new);
    assertThat(
            table.selectExpr(numbers).collectAsList().stream()
                .sorted(Comparator.comparing(row -> row.getLong(0)))
                .map(row -> row.mkString("[", ", ", "]")))
        .as("%s", done)
        .containsExactlyElementsOf(lines(expected));
  }

  private static List<String> lines(Model table) {
    return table.rows.entrySet().stream()
        .map(
            row ->
                Stream.concat(
                        Stream.of(row.getKey()),
                        table.columns.keySet().stream().map(row.getValue()::get))
                    .toList()
                    .toString())
        .toList();
  }

  private void run(String statement) {
    // Spark 3.5 sends only the simplest statements to a table of its own catalog.
    boolean anyName =
        !SPARK_3
            || statement.matches(
                "(INSERT INTO \\$t SELECT|CREATE OR REPLACE|OPTIMIZE|ALTER TABLE \\$t (CREATE|ADD COLUMN \\w+ )).*");
    String name =
        pick(anyName && branchSuffix.isEmpty() ? names : names.subList(0, 2)) + branchSuffix;
    done.add(
        statement
            .replace("$t", name)
            .replace("$l", name.equals(LISTED) ? "LOCATION '%s'".formatted(path()) : ""));
    spark.sql(done.get(done.size() - 1));
  }

  /** A query for rows whose numbers are all the value, which the model takes too. */
  private String put(long from, long to, long value) {
    LongStream.range(from, to)
        .forEach(
            id ->
                model.rows.put(
                    id,
                    model.columns.keySet().stream()
                        .collect(
                            Collectors.toMap(
                                name -> name, name -> value, (a, b) -> a, HashMap::new))));
    nextId = Math.max(nextId, to);
    return "SELECT id%s FROM range(%d, %d, 1, 2)"
        .formatted(
            model.columns.entrySet().stream()
                .map(
                    column ->
                        ", "
                            + column.getValue().encode.formatted(value + "L")
                            + " AS "
                            + column.getKey())
                .collect(Collectors.joining()),
            from,
            to);
  }

  private void insert() {
    run(
        "INSERT INTO $t %s"
            .formatted(put(nextId, nextId + 1 + random.nextInt(30), random.nextInt(100))));
  }

  private void delete() {
    int modulus = 2 + random.nextInt(6);
    long from = random.nextLong(nextId);
    run(
        "DELETE FROM $t WHERE (id %% %d = 1 AND id > %d) OR id BETWEEN %2$d AND %d"
            .formatted(modulus, from, from + 9));
    model
        .rows
        .keySet()
        .removeIf(id -> (id % modulus == 1 && id > from) || (id >= from && id <= from + 9));
  }

  private void update() {
    String column = anyColumn();
    long below = random.nextLong(nextId);
    run(
        "UPDATE $t SET %s = %s WHERE id < %d AND id %% 3 <> 0"
            .formatted(column, model.columns.get(column).encode.formatted("id"), below));
    model.rows.forEach(
        (id, row) -> row.compute(column, (name, old) -> id < below && id % 3 != 0 ? id : old));
  }

  private void merge() {
    long from = random.nextLong(nextId);
    List<Long> deleted =
        model.rows.keySet().stream()
            .filter(id -> id >= from && id < from + 15 && id % 4 == 0)
            .toList();
    run(
        "MERGE INTO $t t USING (%s) s ON t.id = s.id WHEN MATCHED AND t.id %% 4 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            .formatted(put(from, from + 15, random.nextInt(100))));
    deleted.forEach(model.rows::remove);
  }

  private void replaceRange() {
    long from = random.nextLong(nextId);
    model.rows.keySet().removeIf(id -> id >= from && id < from + 12);
    run(
        "INSERT INTO $t REPLACE WHERE id >= %d AND id < %d %s"
            .formatted(from, from + 12, put(from, from + 5, random.nextInt(100))));
  }

  private void replaceWhere() {
    long from = random.nextLong(nextId);
    done.add("replaceWhere from " + from);
    model.rows.keySet().removeIf(id -> id >= from && id % 2 == 0);
    long even = from + from % 2;
    writer(put(even, even + 1, random.nextInt(100)))
        .mode("overwrite")
        .option("replaceWhere", "id >= %d AND id %% 2 = 0".formatted(from))
        .save(path());
  }

  private void replaceFromItself() {
    int rest = random.nextInt(7);
    if (!SPARK_3 && random.nextBoolean()) {
      done.add("saveAsTable without " + rest);
      writer(spark.table(LISTED).where("id % 7 <> " + rest))
          .option("path", path())
          .mode("overwrite")
          .saveAsTable(LISTED);
    } else {
      run(
          "CREATE OR REPLACE TABLE $t USING lance $l TBLPROPERTIES (max_rows_per_file = 9) AS SELECT * FROM $t WHERE id % 7 <> "
              + rest);
    }
    model.rows.keySet().removeIf(id -> id % 7 == rest);
  }

  private void fail() {
    Model before = model.copy();
    String rows =
        "SELECT * FROM (%s) WHERE id < %d OR raise_error('boom') IS NULL"
            .formatted(put(nextId, nextId + 20, 1), nextId - 2);
    model = before;
    String statement =
        pick(
            List.of(
                "INSERT INTO $t %s",
                "INSERT OVERWRITE $t %s",
                "CREATE OR REPLACE TABLE $t USING lance $l AS %s",
                "MERGE INTO $t t USING (%s) s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *"));
    long version = latestVersion();
    assertThat(messages(catchThrowable(() -> run(statement.formatted(rows))))).contains("boom");
    assertThat(latestVersion()).isEqualTo(version);
  }

  private void cache() {
    String name = pick(names);
    done.add("cache " + name);
    spark.sql("CACHE TABLE " + name);
    cached.add(name);
  }

  private void stream() {
    done.add("stream");
    String source = folder.resolve("source-" + done.size()).toString();
    writer(put(nextId, nextId + 5, random.nextInt(100))).save(source);
    assertThatCode(
            () ->
                spark
                    .readStream()
                    .format("lance")
                    .load(source)
                    .writeStream()
                    .format("lance")
                    .trigger(Trigger.AvailableNow())
                    .option("checkpointLocation", source + "-checkpoint")
                    .start(path())
                    .awaitTermination())
        .doesNotThrowAnyException();
  }

  /** Python's lance 0.38 deletes rows, and then builds a zone map that would lose others. */
  private void otherClient() {
    long below = random.nextLong(nextId) / 2;
    if (Python.isPresent() && model.rows.keySet().stream().anyMatch(id -> id >= below)) {
      done.add("Python deletes below " + below);
      model.rows.keySet().removeIf(id -> id < below);
      // Python commits the deletion, and then the index.
      versions.put(latestVersion() + 1, model.copy());
      assertThatCode(
              () ->
                  Python.run(
                      folder,
                      "index_peer.py",
                      "delete_then_index",
                      path(),
                      // In a form that keeps Python from its own zone map.
                      "id + 0 < " + below,
                      "id=" + pick(List.of("ZONEMAP", "BTREE"))))
          .doesNotThrowAnyException();
      // As for any source, Spark's cache knows nothing of other processes.
      cached.forEach(spark.catalog()::refreshTable);
    }
  }

  private void addColumn() {
    String name = freeName();
    Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
    run("ALTER TABLE $t ADD COLUMN %s %s".formatted(name, kind.type));
    model.columns.put(name, kind);
  }

  private void backfill() {
    String name = freeName();
    Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
    done.add("backfill " + name + " " + kind);
    table()
        .addColumns(
            load()
                .where("id % 5 > 0")
                .selectExpr("_rowaddr", kind.encode.formatted("id * 2") + " AS " + name),
            kind == Kind.BYTES
                ? Map.of("blobColumns", name)
                : kind == Kind.VECTOR ? Map.of("vectorColumns", name + ":2") : Map.of());
    model.columns.put(name, kind);
    model.rows.forEach((id, row) -> row.put(name, id % 5 > 0 ? id * 2 : null));
  }

  private void updateColumn() {
    String column = anyColumn();
    if (partitionColumn().equals(Optional.of(column))) {
      return;
    }
    long from = random.nextLong(nextId);
    done.add("update the column " + column + " from " + from);
    boolean byKey = random.nextBoolean();
    Row report =
        table()
            .updateColumns(
                load()
                    .where("id % 2 = 1 AND id >= " + from)
                    .selectExpr(
                        byKey ? "id" : "_rowaddr",
                        model.columns.get(column).encode.formatted("id + 1") + " AS " + column),
                byKey ? Map.of("key", "id") : Map.of())
            .first();
    List<Long> matched =
        model.rows.keySet().stream().filter(id -> id % 2 == 1 && id >= from).toList();
    matched.forEach(id -> model.rows.get(id).put(column, id + 1));
    assertThat(report.getLong(0)).isEqualTo(matched.size());
  }

  private void rename() {
    String old = anyColumn();
    String name = freeName();
    run("ALTER TABLE $t RENAME COLUMN %s TO %s".formatted(old, name));
    Map<String, Kind> columns = new LinkedHashMap<>();
    model.columns.forEach((column, kind) -> columns.put(column.equals(old) ? name : column, kind));
    model.rows.values().forEach(row -> row.put(name, row.remove(old)));
    model = new Model(columns, model.rows);
  }

  private void dropColumn() {
    String column = anyColumn();
    if (model.columns.size() > 1 && !partitionColumn().equals(Optional.of(column))) {
      drop(column);
    }
  }

  private void drop(String column) {
    run("ALTER TABLE $t DROP COLUMN %s".formatted(column));
    model.columns.remove(column);
    model.rows.values().forEach(row -> row.remove(column));
  }

  private void optimize() {
    done.add("optimize");
    table().optimize(Map.of("target_rows_per_fragment", 10 + random.nextInt(40)));
  }

  private void index() {
    String column = anyColumn();
    String type = pick(List.of("BTREE", "BITMAP", "ZONEMAP"));
    if (model.columns.get(column) == Kind.TEXT) {
      type = "INVERTED";
    } else if (isStoredAsVectors(column) && load().where(column + " IS NOT NULL").count() > 0) {
      type = "IVF_FLAT";
    } else if (model.columns.get(column) != Kind.NUMBER || random.nextBoolean()) {
      column = "id";
    }
    done.add("index " + column + " " + type);
    table().createIndex(column, type, Map.of("num_segments", 1 + random.nextInt(3)));
  }

  private void refreshOrDropIndex() {
    for (Row index : table().indexes().collectAsList()) {
      boolean drops = random.nextInt(4) == 0;
      done.add((drops ? "drop " : "refresh ") + index.getString(0));
      if (drops) {
        table().dropIndex(index.getString(0));
      } else {
        table().refreshIndex(index.getString(0));
      }
    }
  }

  private void restore() {
    long version = List.copyOf(versions.keySet()).get(versions.size() / 2);
    done.add("restore " + version);
    table().restore(version);
    model = versions.get(version).copy();
  }

  private void tag() {
    if (tagged.add(latestVersion())) {
      table().createTag("v" + latestVersion());
    }
  }

  private void vacuum() {
    done.add("vacuum");
    versions.forEach(
        (version, old) -> assertMatches(reader().option("version", version).load(path()), old));
    table().vacuum(Map.of("retain_hours", 0));
    long latest = latestVersion();
    versions
        .keySet()
        .removeIf(
            version -> version != latest && !tagged.contains(version) && !forks.contains(version));
  }

  private Optional<String> partitionColumn() {
    return table().detail().first().<String>getList(5).stream().findAny();
  }

  private Optional<String> anyColumnOf(Kind kind) {
    return model.columns.keySet().stream()
        .filter(column -> model.columns.get(column) == kind)
        .findAny();
  }

  private void partition() {
    anyColumnOf(Kind.NUMBER)
        .ifPresent(
            column ->
                run(
                    "CREATE OR REPLACE TABLE $t USING lance $l PARTITIONED BY (%s) TBLPROPERTIES (max_rows_per_file = 9) AS SELECT * FROM $t"
                        .formatted(column)));
  }

  private void overwritePartitions() {
    partitionColumn()
        .ifPresent(
            column -> {
              long value =
                  model.rows.values().stream()
                      .map(row -> row.get(column))
                      .filter(Objects::nonNull)
                      .findAny()
                      .orElse(1L);
              done.add("overwrite the partition " + value);
              model.rows.values().removeIf(row -> Objects.equals(row.get(column), value));
              writer(put(nextId, nextId + 4, value))
                  .mode("overwrite")
                  .option("partitionOverwriteMode", "dynamic")
                  .save(path());
            });
  }

  private void sort() {
    run("OPTIMIZE $t WITH (sort_by = 'id', target_rows_per_fragment = 20)");
  }

  private void widen() {
    anyColumnOf(Kind.SMALL)
        .ifPresent(
            column -> {
              run("ALTER TABLE $t ALTER COLUMN %s TYPE BIGINT".formatted(column));
              model.columns.put(column, Kind.NUMBER);
              // The version in which the column has a stand-in.
              versions.put(latestVersion() - 1, model.copy());
            });
  }

  private void addField() {
    anyColumnOf(Kind.STRUCT)
        .ifPresent(
            column -> {
              run("ALTER TABLE $t ADD COLUMN %s.more INT".formatted(column));
              model.columns.put(column, Kind.PAIR);
            });
  }

  private void appendOnce() {
    done.add("append once");
    long before = latestVersion();
    String rows = put(nextId, nextId + 3, random.nextInt(100));
    for (int run = 0; run < 2; run++) {
      writer(rows)
          .mode("append")
          .option("txnAppId", "model")
          .option("txnVersion", done.size())
          .save(path());
    }
    assertThat(ids(reader().option("startingVersion", before + 1).load(path())))
        .isEqualTo(List.of(nextId - 3, nextId - 2, nextId - 1));
  }

  private void branch() {
    String name = "b" + branches.size();
    run("ALTER TABLE $t CREATE BRANCH " + name);
    branches.put(name, model.copy());
    forks.add(latestVersion());
  }

  /** With the model of a branch in the place of main's. */
  private void changeBranch() {
    if (branches.isEmpty()) {
      branch();
    }
    Model main = model;
    String name = pick(List.copyOf(branches.keySet()));
    model = branches.get(name);
    branchSuffix = ".branch_" + name;
    for (int change = 0; change < 2; change++) {
      this.<Runnable>pick(
              List.of(
                  this::insert,
                  this::delete,
                  this::update,
                  this::merge,
                  this::sort,
                  this::addColumn,
                  () -> run("VACUUM $t RETAIN 0 HOURS")))
          .run();
    }
    branchSuffix = "";
    model = main;
  }

  private String anyColumn() {
    return List.copyOf(model.columns.keySet()).get(random.nextInt(model.columns.size()));
  }

  /** The first that is free, so that names come back. */
  private String freeName() {
    return Stream.iterate("a", name -> name + "a")
        .filter(name -> !model.columns.containsKey(name))
        .findFirst()
        .orElseThrow();
  }
}
