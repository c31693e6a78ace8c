package io.tensorlane.serializer.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.format.arrow.SparkSchemas;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's binary rows are appended column by column, and must give what other rows give. */
class BatchBuilderTest {
  private static final List<Field> STORED =
      List.of(
          Field.notNullable("id", new ArrowType.Int(64, true)),
          Field.nullable("text", new ArrowType.Utf8()),
          Field.nullable("bytes", new ArrowType.LargeBinary()),
          Field.nullable("pair", new ArrowType.FixedSizeBinary(2)),
          Field.nullable("tiny", new ArrowType.Int(8, true)),
          Field.nullable("unsigned", new ArrowType.Int(8, false)),
          Field.nullable("score", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
          Field.nullable("omitted", new ArrowType.Utf8()));
  private static final StructType GIVEN = SparkSchemas.of(STORED.subList(0, 7)).asNullable();

  private final UnsafeProjection binary = UnsafeProjection.create(GIVEN);

  @ParameterizedTest
  @ValueSource(ints = {1, 64, 700, 9000})
  void buildsTheSameBatchesFromBinaryRows(int batchRows) {
    List<InternalRow> rows = rows(batchRows);

    assertThat(batches(rows, binary::apply, batchRows))
        .isNotEmpty()
        .isEqualTo(batches(rows, row -> row, batchRows));
  }

  @Test
  void refusesALateStringThatIsNotUtf8() {
    List<InternalRow> rows = rows(0);
    rows.get(8000).update(1, UTF8String.fromBytes(HexFormat.of().parseHex("6162636465666768c3")));

    assertThatThrownBy(() -> batches(rows, binary::apply, 9000)).hasMessageContaining("not UTF-8");
  }

  @Test
  void refusesANullThatTheTableDoesNotAllow() {
    List<InternalRow> rows = rows(0);
    rows.get(8999).setNullAt(0);

    assertThatThrownBy(() -> batches(rows, binary::apply, 9000))
        .hasMessageContainingAll("id", "a value is null");
  }

  private static List<InternalRow> rows(int seed) {
    Random random = new Random(seed);
    return Stream.generate(() -> row(random)).limit(9000).toList();
  }

  private static InternalRow row(Random random) {
    // Now and then too large for a run.
    byte[] bytes = new byte[random.nextInt(random.nextInt(200) == 0 ? 3000 : 20)];
    random.nextBytes(bytes);
    Object[] values = {
      random.nextLong(),
      UTF8String.fromString((random.nextInt(9) == 0 ? "é" : "e").repeat(random.nextInt(18))),
      bytes,
      new byte[] {1, (byte) random.nextInt()},
      (byte) random.nextInt(),
      (short) random.nextInt(256),
      random.nextFloat()
    };
    for (int field = 1; field < values.length; field++) {
      values[field] = random.nextInt(4) == 0 ? null : values[field];
    }
    return new GenericInternalRow(values);
  }

  private static List<String> batches(
      List<InternalRow> rows, UnaryOperator<InternalRow> form, int batchRows) {
    List<String> parts = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        BatchBuilder builder =
            new BatchBuilder(GIVEN, STORED, new WriteRules(false, true), allocator)) {
      for (InternalRow row : rows) {
        builder.append(form.apply(row));
        if (builder.rows() == batchRows) {
          builder.statistics().forEach(leaf -> parts.add("widest " + leaf.widestBytes()));
          try (ArrowRecordBatch batch = builder.take()) {
            parts.add(batch.getNodes().toString());
            batch.getBuffers().forEach(buffer -> parts.add(hex(buffer)));
          }
        }
      }
    }
    return parts;
  }

  private static String hex(ArrowBuf buffer) {
    byte[] bytes = new byte[(int) buffer.readableBytes()];
    buffer.getBytes(0, bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
