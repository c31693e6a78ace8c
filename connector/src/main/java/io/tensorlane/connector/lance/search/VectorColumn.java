package io.tensorlane.connector.lance.search;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.index.Metric;
import io.tensorlane.lance.snapshot.Snapshot;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A column that can be searched, under its stored name. */
public record VectorColumn(String name, int dimension) implements Serializable {
  public static VectorColumn of(Field field, TableVersion table) {
    if (!holdsVectors(field)) {
      throw new UsageException(
          "Column '%s' of %s is %s, and not stored as vectors of floats. Write an array of floats with the option vectorColumns, as in %s:128."
              .formatted(
                  field.getName(),
                  table,
                  SparkSchemas.typeOf(field).simpleString(),
                  field.getName()));
    }
    return new VectorColumn(field.getName(), SparkSchemas.vectorSize(field).orElseThrow());
  }

  /** For a search that names none. */
  static Field onlyOne(Snapshot table) {
    List<Field> columns = table.fields().stream().filter(VectorColumn::holdsVectors).toList();
    if (columns.size() != 1) {
      throw new UsageException(
          "The search needs the argument vector_column, since the vector columns of %s are %s."
              .formatted(table.version(), columns.isEmpty() ? "none" : Names.of(columns)));
    }
    return columns.get(0);
  }

  private static boolean holdsVectors(Field field) {
    return field.getType() instanceof ArrowType.FixedSizeList
        && SparkSchemas.typeOf(field.getChildren().get(0)).typeName().matches("float|double");
  }

  void requireDimension(long length) {
    if (length != dimension) {
      throw new UsageException(
          "The query vector has %d values, and the vectors of column '%s' have %d."
              .formatted(length, name, dimension));
    }
  }

  /** Refuses a query from which no distance is defined. */
  List<Float> query(List<? extends @Nullable Number> values, Metric metric) {
    requireDimension(values.size());
    List<Float> query = new ArrayList<>(dimension);
    boolean zero = true;
    for (Number value : values) {
      if (value == null || !Float.isFinite(value.floatValue())) {
        throw new UsageException(
            "The query vector holds %s. Use finite numbers that fit a float.".formatted(value));
      }
      zero &= value.floatValue() == 0;
      query.add(value.floatValue());
    }
    if (zero && metric == Metric.COSINE) {
      throw new UsageException("The query vector is all zeros, and so has no cosine distance.");
    }
    return query;
  }
}
