package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.lance.search.StoredColumns;
import io.tensorlane.connector.lance.search.VectorColumn;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.IndexSpec.Kind;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.workaround.CapitalVectorColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.ArrowType.ArrowTypeID;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.SparkSession;

/** Checks a request for an index on the driver, and fills in its defaults. */
final class IndexPlanner {
  /** Rows that train one centroid, in Lance's k-means. */
  private static final int TRAINING_ROWS = 256;

  /** The graph of an HNSW does the work of further partitions. */
  private static final int GRAPH_ROWS = 1 << 18;

  private static final int VALUES_PER_SUB_VECTOR = 8;

  private static final Set<String> WITHOUT_STOP_WORDS =
      Set.of("Arabic", "Greek", "Romanian", "Tamil", "Turkish");

  private IndexPlanner() {}

  static IndexSpec plan(SparkSession spark, Snapshot table, Map<String, String> arguments) {
    Kind kind = IndexOptions.TYPE.get(arguments);
    Field field = StoredColumns.findKey(spark, table, IndexOptions.COLUMN.get(arguments));
    Map<String, Object> settings = IndexOptions.settings(kind, arguments);
    if (kind.isVector()) {
      addVectorDefaults(kind, table.rows(), VectorColumn.of(field, table.version()), settings);
    } else if (kind == Kind.INVERTED) {
      addTextDefaults(arguments, settings);
    } else if (settings.get("probability") instanceof Double share && (share == 0 || share == 1)) {
      throw Option.invalid("probability", share.toString(), "Use a number between 0 and 1.");
    }
    requireType(field, kind);
    try (OpenVersion open = table.version().open()) {
      if (kind.isVector()) {
        CapitalVectorColumn.requireIndexable(open, field.getName());
      }
      IndexSpec spec =
          new IndexSpec(
              name(open, field.getName(), kind, IndexOptions.NAME.find(arguments)),
              field.getName(),
              kind,
              settings);
      if (table.rows() < spec.leastRows()) {
        throw new UsageException(
            "This %s index needs at least %d rows to train on, and %s has %d. A search works without an index."
                .formatted(kind, spec.leastRows(), table.version(), table.rows()));
      }
      return spec;
    }
  }

  private static String name(
      OpenVersion version, String column, Kind kind, Optional<String> given) {
    List<TableIndex> present = TableIndex.on(version, column);
    // A search uses only one.
    Optional<String> rival =
        present.stream()
            .filter(
                index ->
                    kind.isVector()
                        ? index.isVector()
                        : kind == Kind.INVERTED && index.typeName().equals(kind.name()))
            .map(TableIndex::name)
            .findFirst();
    if (given.isPresent() && rival.isPresent() && !given.equals(rival)) {
      throw new UsageException(
          "Column '%s' is searched by the index '%s', and cannot have a second one for that. Give its name to replace it, or drop it."
              .formatted(column, rival.get()));
    } else if (given.flatMap(name -> TableIndex.named(version, name)).isPresent()
        && present.stream().noneMatch(index -> index.name().equals(given.get()))) {
      throw Option.invalid(
          "name",
          given.get(),
          "An index of another column has it. Drop that, or use another name.");
    } else if (given.filter(name -> name.startsWith("__lance")).isPresent()) {
      throw Option.invalid("name", given.get(), "Lance keeps such names for itself.");
    }
    return given
        .or(() -> rival)
        .or(() -> present.stream().map(TableIndex::name).findFirst())
        .orElseGet(
            () ->
                IntStream.iterate(1, number -> number + 1)
                    .mapToObj(number -> column + "_idx" + (number == 1 ? "" : "_" + number))
                    .filter(name -> TableIndex.named(version, name).isEmpty())
                    .findFirst()
                    .orElseThrow());
  }

  private static void addVectorDefaults(
      Kind kind, long rows, VectorColumn vectors, Map<String, Object> settings) {
    double partitions =
        kind.hasGraph()
            ? (double) rows / GRAPH_ROWS
            : Math.min(Math.sqrt((double) rows), (double) rows / TRAINING_ROWS);
    settings.putIfAbsent(IndexSpec.PARTITIONS, (int) Math.max(1, partitions));
    if (!kind.hasCodebook()) {
      return;
    }
    int dimension = vectors.dimension();
    // Two parts of 4 bits share a byte.
    int step = settings.getOrDefault(IndexSpec.BITS, 8).equals(4) ? 2 : 1;
    IntPredicate fits = parts -> dimension % parts == 0 && parts % step == 0;
    int parts =
        (Integer)
            settings.computeIfAbsent(
                IndexSpec.SUB_VECTORS,
                key ->
                    IntStream.rangeClosed(Math.max(1, dimension / VALUES_PER_SUB_VECTOR), dimension)
                        .filter(fits)
                        .findFirst()
                        .orElse(dimension));
    if (!fits.test(parts)) {
      throw Option.invalid(
          IndexSpec.SUB_VECTORS,
          Integer.toString(parts),
          "Use a divisor of the vectors' length, %d, and with 4 bits an even one."
              .formatted(dimension));
    }
  }

  private static void addTextDefaults(Map<String, String> given, Map<String, Object> settings) {
    int least = IndexOptions.LEAST_GRAM.get(given);
    int most = IndexOptions.MOST_GRAM.find(given).orElse(Math.max(least, 3));
    if (most < least) {
      throw Option.invalid(
          IndexOptions.MOST_GRAM.key(),
          Integer.toString(most),
          "Use at least %d.".formatted(least));
    }
    settings.put(IndexOptions.MOST_GRAM.key(), most);
    // A piece of a word has no stem, and is no stop word. Nor has a whole value.
    if (Set.of("ngram", "raw").contains(String.valueOf(settings.get(TextIndex.TOKENIZER)))) {
      settings.putIfAbsent("stem", false);
      settings.putIfAbsent(TextIndex.STOP_WORDS, false);
    }
    if (WITHOUT_STOP_WORDS.contains(String.valueOf(settings.get("language")))
        && Boolean.TRUE.equals(settings.putIfAbsent(TextIndex.STOP_WORDS, false))) {
      throw Option.invalid(TextIndex.STOP_WORDS, "true", "Lance knows none for that language.");
    }
    TextIndex.DEFAULTS.forEach(settings::putIfAbsent);
  }

  private static void requireType(Field field, Kind kind) {
    if (kind == Kind.BITMAP && field.getType() instanceof ArrowType.Binary) {
      throw new UsageException(
          "Column '%s' is binary, and Lance mixes up such values in a BITMAP index. Use BTREE."
              .formatted(field.getName()));
    }
    Optional<String> needed =
        switch (kind) {
          case IVF_FLAT, IVF_PQ, IVF_SQ, IVF_HNSW_SQ, IVF_HNSW_PQ ->
              unless(
                  field.getChildren().get(0),
                  "float16, float32 or float64",
                  ArrowTypeID.FloatingPoint);
          case INVERTED, NGRAM -> unless(field, "text", ArrowTypeID.Utf8, ArrowTypeID.LargeUtf8);
          case LABEL_LIST ->
              unless(field, "an array", ArrowTypeID.List)
                  .or(
                      () ->
                          unless(
                              field.getChildren().get(0),
                              "an array of text or whole numbers",
                              ArrowTypeID.Utf8,
                              ArrowTypeID.Int));
          case BLOOM_FILTER ->
              unless(
                  field,
                  "numbers, text, binary values, dates or timestamps",
                  ArrowTypeID.Int,
                  ArrowTypeID.FloatingPoint,
                  ArrowTypeID.Utf8,
                  ArrowTypeID.LargeUtf8,
                  ArrowTypeID.Binary,
                  ArrowTypeID.Date,
                  ArrowTypeID.Timestamp);
          case BTREE, BITMAP, ZONEMAP ->
              unless(
                  field,
                  "numbers, text, binary values, booleans, dates or timestamps",
                  ArrowTypeID.Bool,
                  ArrowTypeID.Int,
                  ArrowTypeID.FloatingPoint,
                  ArrowTypeID.Decimal,
                  ArrowTypeID.Utf8,
                  ArrowTypeID.LargeUtf8,
                  ArrowTypeID.Binary,
                  ArrowTypeID.Date,
                  ArrowTypeID.Timestamp);
        };
    if (needed.isPresent()) {
      throw new UsageException(
          "Column '%s' is %s, and a %s index needs %s."
              .formatted(
                  field.getName(), SparkSchemas.typeOf(field).simpleString(), kind, needed.get()));
    }
  }

  private static Optional<String> unless(Field field, String needed, ArrowTypeID... allowed) {
    return Optional.of(needed)
        .filter(any -> !List.of(allowed).contains(field.getType().getTypeID()));
  }
}
