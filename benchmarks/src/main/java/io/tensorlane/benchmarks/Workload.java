package io.tensorlane.benchmarks;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The datasets that are measured. A row's values follow from its number alone. */
enum Workload {
  CLICKS(500_000, "dense_0 < 0.01f", "label", "dense_0") {
    @Override
    List<Column> columns() {
      List<Column> columns = new ArrayList<>(List.of(LABEL));
      columns.addAll(sparse("dense_", 13, DataTypes.FloatType, SplittableRandom::nextFloat));
      columns.addAll(
          sparse(
              "cat_",
              26,
              DataTypes.StringType,
              random -> UTF8String.fromString(HexFormat.of().toHexDigits(random.nextInt()))));
      return columns;
    }
  },

  ADS(60_000, "id_0 < 1000000", "label", "list_0") {
    @Override
    List<Column> columns() {
      List<Column> columns = new ArrayList<>(List.of(LABEL));
      columns.addAll(sparse("id_", 60, DataTypes.LongType, random -> random.nextLong(ID_RANGE)));
      for (int i = 0; i < 20; i++) {
        columns.add(
            new Column("list_" + i, LONGS, random -> longs(random, random.nextInt(50), ID_RANGE)));
      }
      for (int i = 0; i < 4; i++) {
        columns.add(new Column("embedding_" + i, FLOATS, random -> floats(random, 128)));
      }
      return columns;
    }
  },

  TOKENS(40_000, "id < 1000000", "id") {
    @Override
    List<Column> columns() {
      return List.of(ID, new Column("tokens", LONGS, random -> longs(random, 2048, 50_000)));
    }
  },

  IMAGES(4_000, "id < 1000000", "label") {
    @Override
    List<Column> columns() {
      return List.of(
          ID, LABEL, new Column("image", DataTypes.BinaryType, random -> bytes(random, 64 << 10)));
    }
  },
  /** Not a contest: it measures Lance's memory. */
  VIDEOS(2_000, "id < 1000000", "id") {
    @Override
    List<Column> columns() {
      return List.of(
          ID, new Column("video", DataTypes.BinaryType, random -> bytes(random, 1 << 20)));
    }
  };

  record Column(String name, DataType type, Function<SplittableRandom, @Nullable Object> value) {}

  private static final long ID_RANGE = 100_000_000;
  private static final double MISSING_SHARE = 0.15;
  private static final DataType LONGS = DataTypes.createArrayType(DataTypes.LongType);
  private static final DataType FLOATS = DataTypes.createArrayType(DataTypes.FloatType);
  private static final Column LABEL =
      new Column("label", DataTypes.LongType, random -> random.nextLong(2));
  private static final Column ID =
      new Column("id", DataTypes.LongType, random -> random.nextLong(ID_RANGE));

  private final int rows;
  private final String narrowColumns;

  private final String rareCondition;

  Workload(int rows, String rareCondition, String... narrowColumns) {
    this.rareCondition = rareCondition;
    this.rows = rows;
    this.narrowColumns = String.join(",", narrowColumns);
  }

  abstract List<Column> columns();

  long rows(double scale) {
    return Math.max(1, Math.round(rows * scale));
  }

  /** About 1% of the rows meet it. */
  String rareCondition() {
    return rareCondition;
  }

  String[] narrowColumns() {
    return narrowColumns.split(",");
  }

  StructType schema() {
    return DataTypes.createStructType(
        columns().stream()
            .map(column -> DataTypes.createStructField(column.name(), column.type(), true))
            .toList());
  }

  Stream<InternalRow> generate(long from, long to) {
    List<Column> columns = columns();
    return LongStream.range(from, to)
        .mapToObj(SplittableRandom::new)
        .map(
            random ->
                new GenericInternalRow(
                    columns.stream().map(column -> column.value().apply(random)).toArray()));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static List<Column> sparse(
      String prefix, int count, DataType type, Function<SplittableRandom, Object> value) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new Column(
                    prefix + i,
                    type,
                    random -> random.nextDouble() < MISSING_SHARE ? null : value.apply(random)))
        .toList();
  }

  private static ArrayData longs(SplittableRandom random, int count, long bound) {
    return UnsafeArrayData.fromPrimitiveArray(random.longs(count, 0, bound).toArray());
  }

  private static ArrayData floats(SplittableRandom random, int count) {
    float[] floats = new float[count];
    for (int i = 0; i < count; i++) {
      floats[i] = random.nextFloat();
    }
    return UnsafeArrayData.fromPrimitiveArray(floats);
  }

  private static byte[] bytes(SplittableRandom random, int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
