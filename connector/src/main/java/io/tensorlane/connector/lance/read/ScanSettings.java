package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.options.LanceOptions.Columnar;
import io.tensorlane.deserializer.arrow.ArrowColumns;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.scan.ScanSpec;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.BinaryType;

/** The options that shape a scan. A batch size of 0 follows from the rows' size. */
public record ScanSettings(
    int batchRows, boolean pushDownFilters, boolean useScalarIndex, Columnar columnar) {
  /** Measured: see docs/performance.md. */
  private static final int MAX_AUTO_COLUMNS = 26;

  public static ScanSettings parse(Map<String, String> options) {
    return new ScanSettings(
        LanceOptions.BATCH_SIZE.find(options).orElse(0),
        LanceOptions.PUSH_DOWN_FILTERS.get(options),
        LanceOptions.USE_SCALAR_INDEX.get(options),
        LanceOptions.COLUMNAR.get(options));
  }

  ScanSpec withIndexes(ScanSpec spec, Snapshot table) {
    return useScalarIndex && table.rows() > 0 ? spec.withIndexes() : spec;
  }

  /** Whether Spark gets these columns as vectors rather than as rows. */
  boolean givesVectors(List<Field> columns) {
    return columnar != Columnar.FALSE
        && columns.stream().allMatch(ArrowColumns::canBeVector)
        && (columnar == Columnar.TRUE
            || (columns.size() <= MAX_AUTO_COLUMNS
                && columns.stream().allMatch(ScanSettings::isScalar)));
  }

  /** Spark copies a vector's arrays element by element, and its binary values twice. */
  private static boolean isScalar(Field field) {
    return !field.getType().isComplex() && !(SparkSchemas.typeOf(field) instanceof BinaryType);
  }
}
