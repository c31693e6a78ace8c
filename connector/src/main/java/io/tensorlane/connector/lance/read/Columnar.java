package io.tensorlane.connector.lance.read;

import io.tensorlane.deserializer.arrow.ArrowColumns;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.BinaryType;

/** The values of the option {@code columnar}. */
public enum Columnar {
  AUTO,
  TRUE,
  FALSE;

  /** Measured: see docs/performance.md. */
  private static final int MAX_AUTO_COLUMNS = 26;

  boolean appliesTo(List<Field> columns) {
    return this != FALSE
        && columns.stream().allMatch(ArrowColumns::canBeVector)
        && (this == TRUE
            || (columns.size() <= MAX_AUTO_COLUMNS
                && columns.stream().allMatch(Columnar::isScalar)));
  }

  /** Spark copies a vector's arrays element by element, and its binary values twice. */
  private static boolean isScalar(Field field) {
    return !field.getType().isComplex() && !(SparkSchemas.typeOf(field) instanceof BinaryType);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
