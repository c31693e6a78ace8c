package io.tensorlane.cli.convert;

import io.tensorlane.cli.source.Columns;
import io.tensorlane.format.UsageException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;

/**
 * Gives each row a split by the hash of its key. Users rely on a key's split never changing, so
 * neither may the hash.
 *
 * @param keys the lists of {@code --split-by}. Without any, a row's key is all of it.
 * @param strata those of {@code --stratify-by}
 */
public record Assignment(List<String> keys, List<String> strata) {
  private static final long BUCKETS = 1_000_000_000;
  private static final String KEY = "__key";
  private static final String STRATUM = "__stratum";
  private static final String ROWS = "__rows";

  public boolean isWanted() {
    return !keys.isEmpty() || !strata.isEmpty();
  }

  /** Adds this column, which the rows must not have. */
  Dataset<Row> apply(Dataset<Row> rows, StructField column, List<Split> splits, long seed) {
    Column key =
        keys.isEmpty()
            ? hash(
                seed,
                Stream.of(rows.schema().fields())
                    .sorted(Comparator.comparing(StructField::name))
                    .map(field -> hashable(Columns.named(field.name()), field.dataType())))
            : hashOf(rows, keys, "--split-by", seed);
    if (strata.isEmpty()) {
      return rows.withColumn(column.name(), splitAt(fraction(key), splits), column.metadata());
    }
    // The keys of a stratum stand in the order of their hashes, and are cut by their rows.
    // Each stratum rounds in its own way, so that many small ones add up to the shares too.
    WindowSpec stratum = Window.partitionBy(STRATUM);
    Column before = functions.sum(ROWS).over(stratum.orderBy(KEY)).minus(functions.col(ROWS));
    Column position =
        before
            .plus(fraction(functions.col(STRATUM)).multiply(functions.col(ROWS)))
            .divide(functions.sum(ROWS).over(stratum));
    Dataset<Row> assigned =
        rows.groupBy(key.as(KEY))
            .agg(
                functions.min(hashOf(rows, strata, "--stratify-by", seed)).as(STRATUM),
                functions.count("*").as(ROWS))
            .select(
                functions.col(KEY), splitAt(position, splits).as(column.name(), column.metadata()));
    return rows.withColumn(KEY, key).join(assigned, KEY).drop(KEY);
  }

  /** In the order of their names, so that the order in the flag does not count. */
  private static Column splitAt(Column position, List<Split> splits) {
    List<Split> sorted = splits.stream().sorted(Comparator.comparing(Split::name)).toList();
    double all = sorted.stream().mapToDouble(Split::share).sum();
    Column name = functions.lit(sorted.get(sorted.size() - 1).name());
    for (int i = sorted.size() - 2; i >= 0; i--) {
      double end = sorted.subList(0, i + 1).stream().mapToDouble(Split::share).sum() / all;
      name = functions.when(position.lt(end), sorted.get(i).name()).otherwise(name);
    }
    return name;
  }

  private static Column fraction(Column hash) {
    return functions.pmod(hash, functions.lit(BUCKETS)).divide((double) BUCKETS);
  }

  private static Column hashOf(Dataset<Row> rows, List<String> lists, String flag, long seed) {
    List<Column> values = Selection.columns(rows, lists, flag);
    StructType types = rows.select(values.toArray(Column[]::new)).schema();
    if (types.size() != values.size()) {
      throw new UsageException(flag + " takes no *. Name the columns.");
    }
    return hash(
        seed,
        IntStream.range(0, values.size())
            .mapToObj(i -> asText(values.get(i), types.fields()[i].dataType())));
  }

  private static Column hash(long seed, Stream<Column> values) {
    return functions.xxhash64(
        Stream.concat(Stream.of(functions.lit(seed)), values).toArray(Column[]::new));
  }

  /** So that 7, 7.0 and '7' are one key, in whatever format and time zone they arrive. */
  private static Column asText(Column value, DataType type) {
    if (type instanceof TimestampType) {
      return functions.unix_micros(value).cast(DataTypes.StringType);
    } else if (type instanceof BooleanType) {
      return value.cast(DataTypes.IntegerType).cast(DataTypes.StringType);
    } else if (type instanceof DecimalType
        || type instanceof DoubleType
        || type instanceof FloatType) {
      Column whole = functions.abs(value).lt(1e37).and(value.mod(1).equalTo(0));
      return functions
          .when(whole, value.cast(DataTypes.createDecimalType(38, 0)).cast(DataTypes.StringType))
          .otherwise(value.cast(DataTypes.StringType));
    } else if (type instanceof ArrayType || type instanceof MapType || type instanceof StructType) {
      return functions.to_json(value, Map.of("timeZone", "UTC"));
    }
    return type instanceof BinaryType ? value : value.cast(DataTypes.StringType);
  }

  /** Spark hashes no map. */
  private static Column hashable(Column value, DataType type) {
    return type.catalogString().contains("map<") ? asText(value, type) : value;
  }
}
