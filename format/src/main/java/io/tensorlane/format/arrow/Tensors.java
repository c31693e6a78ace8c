package io.tensorlane.format.arrow;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tensorlane.format.UsageException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.StructField;

/**
 * Arrow's fixed-shape tensors, which Spark sees as flat arrays with the shape in their metadata.
 */
public final class Tensors {
  static final String EXTENSION = "arrow.fixed_shape_tensor";

  private static final int MAX_DIMENSIONS = 32;

  private Tensors() {}

  /** As in 3x32x32, or with commas and brackets. */
  public static long[] parseShape(String column, String shape) {
    String[] sizes =
        shape.strip().replaceAll("^[\\[(]|,?\\s*[\\])]$", "").split("[xX,]", MAX_DIMENSIONS);
    return Stream.of(sizes).mapToLong(size -> ArrowSchemas.parseVectorSize(column, size)).toArray();
  }

  /** The shape that a Spark field's metadata gives. */
  public static Optional<long[]> shapeOf(StructField field, String path) {
    if (!field.metadata().contains(FieldKeys.TENSOR_SHAPE)) {
      return Optional.empty();
    }
    Object given = field.metadata().map().apply(FieldKeys.TENSOR_SHAPE);
    String text = Arrays.deepToString(new Object[] {given});
    return Optional.of(parseShape(path, text.substring(1, text.length() - 1)));
  }

  /** Empty unless the stored field is a tensor. */
  public static Optional<long[]> shapeOf(Field stored) {
    if (!EXTENSION.equals(stored.getMetadata().get(FieldKeys.EXTENSION))) {
      return Optional.empty();
    }
    try {
      JsonNode shape =
          new ObjectMapper()
              .readTree(stored.getMetadata().getOrDefault(FieldKeys.EXTENSION_METADATA, ""))
              .path("shape");
      return Optional.of(
              IntStream.range(0, shape.size()).mapToLong(i -> shape.path(i).asLong()).toArray())
          .filter(sizes -> sizes.length > 0);
    } catch (JsonProcessingException damaged) {
      return Optional.empty();
    }
  }

  /** The number of values in one. */
  static int sizeOf(long[] shape, String path) {
    BigInteger size =
        LongStream.of(shape)
            .mapToObj(BigInteger::valueOf)
            .reduce(BigInteger.ONE, BigInteger::multiply);
    return ArrowSchemas.parseVectorSize(path, size.toString());
  }

  /** A tensor that has this shape already keeps the names and the order of its dimensions. */
  static Field withShape(Field field, long[] shape, String path) {
    if (!(field.getType() instanceof ArrowType.FixedSizeList)) {
      throw new UsageException(
          "Column '%s' cannot hold tensors, which Spark gives as flat arrays of numbers. Use flatten."
              .formatted(path));
    } else if (shapeOf(field).filter(own -> Arrays.equals(own, shape)).isPresent()) {
      return field;
    }
    Map<String, String> metadata = new TreeMap<>(field.getMetadata());
    metadata.put(FieldKeys.EXTENSION, EXTENSION);
    metadata.put(
        FieldKeys.EXTENSION_METADATA,
        "{\"shape\":%s}".formatted(Arrays.toString(shape).replace(" ", "")));
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), null, metadata),
        field.getChildren());
  }
}
