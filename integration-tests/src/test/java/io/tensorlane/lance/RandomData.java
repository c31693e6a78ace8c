package io.tensorlane.lance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;

/** Seeded schemas and values that are rich in extremes. */
final class RandomData {
  static final List<DataType> SCALARS =
      Stream.of(
              "boolean",
              "tinyint",
              "smallint",
              "int",
              "bigint",
              "float",
              "double",
              "decimal(5,2)",
              "decimal(18,0)",
              "decimal(19,3)",
              "decimal(38,10)",
              "string",
              "binary",
              "date",
              "timestamp",
              "timestamp_ntz")
          .map(DataType::fromDDL)
          .toList();

  private static final List<String> TEXTS =
      List.of(
          "",
          " ",
          "a",
          "A",
          "ab",
          "abc",
          "b",
          "it's",
          "''",
          "' OR '1'='1",
          "\\",
          "\\'",
          "a\\",
          "%",
          "a%",
          "_",
          "a_c",
          "\"a\"",
          "`id`",
          "--",
          "/*",
          ";",
          "a\nb",
          "a\0b",
          "é",
          "日本語",
          "\uD7FF",
          "\uFFFD",
          "\uFFFF",
          "😀",
          Character.toString(Character.MAX_CODE_POINT),
          "12345678",
          "123456789",
          "long ".repeat(70));
  private static final long[] LONGS = {
    0,
    1,
    -1,
    2,
    127,
    -128,
    32_767,
    -32_768,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final double[] DOUBLES = {
    0.0,
    -0.0,
    0.1,
    0.1f,
    -1.5,
    1e300,
    Double.NaN,
    Double.longBitsToDouble(0xfff8000000000000L),
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    -Double.MIN_VALUE,
    Float.MIN_VALUE,
    -Float.MIN_VALUE,
    Float.MAX_VALUE
  };
  private static final List<String> TIMES =
      List.of(
          "0001-01-01T00:00:00",
          "1582-10-10T12:00:00",
          "1677-09-21T00:12:43",
          "1969-12-31T23:59:59.999999",
          "1970-01-01T00:00:00",
          "2024-03-10T02:30:00",
          "2024-11-03T06:30:00.000001",
          "2024-11-03T06:30:00",
          "2262-04-12T00:00:00",
          "9999-12-31T23:59:59.999999",
          "+10000-01-01T00:00:00");

  final Random random;

  RandomData(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  StructType struct(int depth, int mostFields) {
    StructType struct = new StructType();
    for (int field = random.nextInt(mostFields); field >= 0; field--) {
      DataType type = type(depth);
      boolean vector =
          type instanceof ArrayType array
              && array.elementType().typeName().matches("float|double|integer|byte")
              && random.nextBoolean();
      MetadataBuilder metadata =
          vector
              ? new MetadataBuilder().putLong("arrow.fixed-size-list.size", pick(List.of(1, 3, 70)))
              : new MetadataBuilder();
      struct =
          struct.add(
              pick(List.of("f", "a b", "x/y", "É", "😀")) + field, type, true, metadata.build());
    }
    return struct;
  }

  private DataType type(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(8)) {
      case 1, 2 -> DataTypes.createArrayType(type(depth - 1));
      case 3 ->
          DataTypes.createArrayType(pick(List.of(DataTypes.FloatType, DataTypes.IntegerType)));
      case 4, 5 -> struct(depth - 1, 3);
      case 6 ->
          DataTypes.createMapType(
              pick(List.of(DataTypes.StringType, DataTypes.IntegerType)), type(depth - 1));
      default -> random.nextInt(12) == 0 ? DataTypes.NullType : pick(SCALARS);
    };
  }

  /**
   * Rows with an {@code id} in front. They come in runs without nulls, with some, and with little
   * else.
   */
  Dataset<Row> rows(SparkSession spark, StructType columns, int count) {
    List<Row> rows = new ArrayList<>();
    double nulls = 0;
    for (long id = 0; id < count; id++) {
      nulls = id % 40 == 0 ? pick(List.of(0.0, 0.0, 0.15, 0.15, 0.15, 0.4, 1.0)) : nulls;
      List<Object> values = new ArrayList<>(List.of(id));
      values.addAll(fields(columns, nulls));
      rows.add(RowFactory.create(values.toArray()));
    }
    spark.conf().set("spark.sql.datetime.java8API.enabled", true);
    return spark.createDataFrame(rows, new StructType().add("id", "bigint").merge(columns, true));
  }

  private List<Object> fields(StructType struct, double nulls) {
    return Stream.of(struct.fields())
        .map(
            field ->
                value(
                    field.dataType(),
                    nulls,
                    field.metadata().contains("arrow.fixed-size-list.size")
                        ? (int) field.metadata().getLong("arrow.fixed-size-list.size")
                        : -1))
        .toList();
  }

  private Object value(DataType type, double nulls, int vectorSize) {
    if (random.nextDouble() < nulls || type instanceof NullType) {
      return null;
    } else if (type instanceof ArrayType array) {
      int size =
          vectorSize > 0
              ? vectorSize
              : pick(List.of(0, 0, 1, 2, 3, 5, array.elementType().defaultSize() < 8 ? 67 : 4));
      Object[] elements =
          Stream.generate(() -> value(array.elementType(), nulls, -1)).limit(size).toArray();
      if (vectorSize > 0) {
        elements[random.nextInt(size)] = scalar(array.elementType());
      }
      return elements;
    } else if (type instanceof MapType map) {
      Map<Object, Object> entries = new HashMap<>();
      for (int entry = random.nextInt(4); entry > 0; entry--) {
        entries.put(scalar(map.keyType()), value(map.valueType(), nulls, -1));
      }
      return entries;
    }
    return type instanceof StructType struct
        ? RowFactory.create(fields(struct, nulls).toArray())
        : scalar(type);
  }

  Object scalar(DataType type) {
    boolean extreme = random.nextInt(4) > 0;
    long whole =
        extreme ? LONGS[random.nextInt(LONGS.length)] : random.nextLong() >> random.nextInt(64);
    double real = extreme ? DOUBLES[random.nextInt(DOUBLES.length)] : random.nextGaussian();
    LocalDateTime time =
        extreme
            ? LocalDateTime.parse(pick(TIMES))
            : LocalDateTime.ofEpochSecond(
                random.nextInt(), random.nextInt(1_000_000) * 1000, ZoneOffset.UTC);
    String text = extreme ? pick(TEXTS) : pick(TEXTS) + pick(TEXTS);
    if (type instanceof DecimalType decimal) {
      BigInteger limit = BigInteger.TEN.pow(decimal.precision());
      BigInteger unscaled =
          random.nextInt(4) == 0
              ? limit.subtract(BigInteger.ONE)
              : BigInteger.valueOf(whole).remainder(limit);
      return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), decimal.scale());
    }
    return switch (type.typeName()) {
      case "boolean" -> random.nextBoolean();
      case "byte" -> (byte) whole;
      case "short" -> (short) whole;
      case "integer" -> (int) whole;
      case "long" -> whole;
      case "float" -> (float) real;
      case "double" -> real;
      case "string" -> text;
      case "binary" -> text.getBytes(random.nextBoolean() ? UTF_8 : ISO_8859_1);
      case "date" -> time.toLocalDate();
      case "timestamp" -> time.toInstant(ZoneOffset.UTC);
      case "timestamp_ntz" -> time;
      default -> throw new IllegalArgumentException(type.toString());
    };
  }
}
