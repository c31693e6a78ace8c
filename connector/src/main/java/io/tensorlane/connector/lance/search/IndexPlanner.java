package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.lance.sdk.IndexSpec;
import io.tensorlane.connector.lance.sdk.Metric;
import io.tensorlane.connector.lance.sdk.Snapshot;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.SparkSchemas;
import java.security.Timestamp;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.Decimal;

/** Checks a request for an index on the driver, and fills in its defaults. */
public final class IndexPlanner {
  static final String DISTANCE_TYPE = "distance_type";
  private static final String PARTITIONS = "num_partitions";
  private static final String SUB_VECTORS = "num_sub_vectors";

  /** Rows that train one centroid, in Lance's k-means. */
  private static final int TRAINING_ROWS = 256;

  private static final int VALUES_PER_SUB_VECTOR = 8;

  private IndexPlanner() {}

  public static IndexSpec plan(
      SparkSession spark, Snapshot table, String column, String type, Map<String, String> given) {
    IndexSpec.Kind kind =
        new Options(Map.of("index_type", type))
            .choice("index_type", IndexSpec.Kind.values())
            .orElseThrow(
                () ->
                    new UsageException(
                        "Name the index's type: one of %s."
                            .formatted(List.of(IndexSpec.Kind.values()))));
    Field field = StoredColumns.findKey(spark, table, column);
    Options options = Options.only(optionsOf(kind), given, "An index of the type " + kind);
    if (kind == IndexSpec.Kind.BTREE || kind == IndexSpec.Kind.BITMAP) {
      requireScalar(field, kind);
      return new IndexSpec(field.getName(), kind, Metric.L2, 0, 0);
    }
    VectorColumn vectors = VectorColumn.of(field, table.version());
    if (!field.getName().equals(field.getName().toLowerCase(Locale.ROOT))) {
      throw new UsageException(
          "Lance 7.0.0 cannot keep a vector index on '%s', whose name has a capital letter. Rename it with ALTER TABLE."
              .formatted(field.getName()));
    }

    int partitions =
        options
            .integer(PARTITIONS, 1, 999_999_999)
            .orElse(
                (int)
                    Math.max(
                        1,
                        Math.min(
                            Math.sqrt((double) table.rows()),
                            table.rows() / (double) TRAINING_ROWS)));
    IndexSpec spec =
        new IndexSpec(
            field.getName(),
            kind,
            metric(options).orElse(Metric.L2),
            partitions,
            subVectors(options, vectors.dimension()));
    if (table.rows() < spec.leastRows()) {
      throw new UsageException(
          "This %s index needs at least %d rows to train on, and %s has %d. A search works without an index."
              .formatted(kind, spec.leastRows(), table.version(), table.rows()));
    }
    return spec;
  }

  static Optional<Metric> metric(Options options) {
    return options.choice(DISTANCE_TYPE, Metric.values());
  }

  private static int subVectors(Options options, int dimension) {
    int count =
        options
            .integer(SUB_VECTORS, 1, dimension)
            .orElseGet(
                () ->
                    IntStream.rangeClosed(Math.max(1, dimension / VALUES_PER_SUB_VECTOR), dimension)
                        .filter(parts -> dimension % parts == 0)
                        .findFirst()
                        .orElseThrow());
    if (dimension % count != 0) {
      throw Options.invalid(
          SUB_VECTORS,
          Integer.toString(count),
          "Use a divisor of the vectors' length, %d.".formatted(dimension));
    }
    return count;
  }

  private static List<String> optionsOf(IndexSpec.Kind kind) {
    return switch (kind) {
      case IVF_FLAT -> List.of(DISTANCE_TYPE, PARTITIONS);
      case IVF_PQ -> List.of(DISTANCE_TYPE, PARTITIONS, SUB_VECTORS);
      case BTREE, BITMAP -> List.of();
    };
  }

  private static void requireScalar(Field field, IndexSpec.Kind kind) {
    if (kind == IndexSpec.Kind.BITMAP && field.getType() instanceof ArrowType.Binary) {
      throw new UsageException(
          "Column '%s' is binary, and Lance mixes up such values in a BITMAP index. Use BTREE."
              .formatted(field.getName()));
    }
    switch (field.getType().getTypeID()) {
      case Bool, Int, FloatingPoint, Decimal, Utf8, LargeUtf8, Binary, Date, Timestamp -> {}
      default ->
          throw new UsageException(
              "Column '%s' is %s, and a %s index needs numbers, text, binary values, booleans, dates or timestamps."
                  .formatted(field.getName(), SparkSchemas.typeOf(field).simpleString(), kind));
    }
  }
}
