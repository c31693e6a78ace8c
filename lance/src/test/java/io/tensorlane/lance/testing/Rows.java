package io.tensorlane.lance.testing;

import static io.tensorlane.lance.testing.Columns.int64;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.Text;

/** Rows of Java values. A row is a list, a struct is a map, and binary is given as a string. */
public record Rows(Schema schema, List<List<?>> values) {
  /** Never closed, since Lance may keep the batches of a call that failed. */
  public static final BufferAllocator ALLOCATOR = new RootAllocator();

  public static Rows of(List<Field> columns, int count, IntFunction<List<?>> row) {
    return new Rows(new Schema(columns), IntStream.range(0, count).mapToObj(row).toList());
  }

  public static Rows of(Field column, int count, IntFunction<?> value) {
    return of(List.of(column), count, i -> Collections.singletonList(value.apply(i)));
  }

  /** One column, named id. */
  public static Rows ids(int from, int to) {
    return of(int64("id"), to - from, i -> from + i);
  }

  public List<Object> firstColumn() {
    return values.stream().<Object>map(row -> row.get(0)).toList();
  }

  public VectorSchemaRoot toBatch() {
    VectorSchemaRoot batch = VectorSchemaRoot.create(schema, ALLOCATOR);
    fill(batch);
    return batch;
  }

  public void fill(VectorSchemaRoot batch) {
    batch.allocateNew();
    for (int row = 0; row < values.size(); row++) {
      for (int column = 0; column < schema.getFields().size(); column++) {
        set(batch.getVector(column), row, values.get(row).get(column));
      }
    }
    batch.setRowCount(values.size());
  }

  private static void set(FieldVector vector, int index, Object value) {
    if (value == null) {
      return;
    }
    switch (vector.getMinorType()) {
      case BIGINT -> ((BigIntVector) vector).setSafe(index, ((Number) value).longValue());
      case FLOAT4 -> ((Float4Vector) vector).setSafe(index, ((Number) value).floatValue());
      case FLOAT8 -> ((Float8Vector) vector).setSafe(index, ((Number) value).doubleValue());
      case BIT -> ((BitVector) vector).setSafe(index, (Boolean) value ? 1 : 0);
      case VARCHAR -> ((VarCharVector) vector).setSafe(index, ((String) value).getBytes(UTF_8));
      case VARBINARY -> ((VarBinaryVector) vector).setSafe(index, ((String) value).getBytes(UTF_8));
      case LARGEVARBINARY ->
          ((LargeVarBinaryVector) vector).setSafe(index, ((String) value).getBytes(UTF_8));
      case LIST -> {
        ListVector list = (ListVector) vector;
        setAll(list.getDataVector(), list.startNewValue(index), (List<?>) value);
        list.endValue(index, ((List<?>) value).size());
      }
      case FIXED_SIZE_LIST -> {
        FixedSizeListVector list = (FixedSizeListVector) vector;
        setAll(list.getDataVector(), list.startNewValue(index), (List<?>) value);
      }
      case STRUCT -> {
        ((StructVector) vector).setIndexDefined(index);
        for (FieldVector child : vector.getChildrenFromFields()) {
          set(child, index, ((Map<?, ?>) value).get(child.getName()));
        }
      }
      default -> throw new IllegalArgumentException(vector.getField().toString());
    }
  }

  private static void setAll(FieldVector vector, int start, List<?> items) {
    for (int i = 0; i < items.size(); i++) {
      set(vector, start + i, items.get(i));
    }
  }

  /** What Arrow's getObject gave, in the form that was written. It omits a struct's null fields. */
  public static Object fromArrow(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(Rows::fromArrow).toList();
    } else if (value instanceof Map<?, ?> fields) {
      Map<Object, Object> struct = new HashMap<>();
      fields.forEach((name, field) -> struct.put(name, fromArrow(field)));
      return struct;
    } else if (value instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    return value instanceof Text ? value.toString() : value;
  }
}
