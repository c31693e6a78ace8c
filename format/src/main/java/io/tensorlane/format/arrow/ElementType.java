package io.tensorlane.format.arrow;

import io.tensorlane.format.UsageException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** What the values of a vector column can be stored as, under NumPy's names. */
public enum ElementType {
  FLOAT16,
  BFLOAT16,
  FLOAT32,
  FLOAT64,
  INT8,
  UINT8,
  INT16,
  INT32,
  INT64;

  public static ElementType parse(String column, String name) {
    return Stream.of(values())
        .filter(type -> type.name().equalsIgnoreCase(name.strip()))
        .findAny()
        .orElseThrow(
            () ->
                new UsageException(
                    "The vectors of column '%s' cannot hold '%s'. Use one of %s."
                        .formatted(column, name, List.of(values()))));
  }

  /** Whether the field's innermost lists hold it. */
  public boolean isOf(Field stored) {
    return stored.getChildren().size() == 1
        ? isOf(stored.getChildren().get(0))
        : stored.getType().equals(item().getType());
  }

  /** The element of a fixed-size list. */
  Field item() {
    ArrowType type =
        switch (this) {
          case FLOAT16 -> new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
          case BFLOAT16 -> new ArrowType.FixedSizeBinary(Short.BYTES);
          case FLOAT32 -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
          case FLOAT64 -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
          default ->
              new ArrowType.Int(Integer.parseInt(name().replaceAll("\\D", "")), this != UINT8);
        };
    Map<String, String> metadata =
        this == BFLOAT16
            ? Map.of(FieldKeys.EXTENSION, FieldKeys.BFLOAT16, FieldKeys.EXTENSION_METADATA, "")
            : Map.of();
    return new Field("item", new FieldType(true, type, null, metadata), List.of());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
