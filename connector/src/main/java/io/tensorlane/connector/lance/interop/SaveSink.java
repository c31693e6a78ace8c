package io.tensorlane.connector.lance.interop;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.table.StagedSparkTable;
import io.tensorlane.connector.lance.write.WriteId;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import io.tensorlane.lance.TableHandle;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.lance.operation.Append;
import org.lance.operation.Overwrite;

/**
 * Runs {@code save()} as a V2 write. Spark's own V2 route has only two of the save modes, and
 * neither creates a table, so {@link LanceSource} takes all four and appends the rows to this
 * provider.
 */
public final class SaveSink implements TableProvider {
  private static final String MODE = "tensorlane.writeMode";

  /** What Spark gets when it asks a source for the table of a {@code save()}. */
  @SuppressWarnings("deprecation") // Spark 3.5 has no other way to give a schema.
  public record NoBatchWrite(StructType schema) implements Table {
    @Override
    public String name() {
      return "lance";
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of();
    }
  }

  public SaveSink() {}

  public static void save(Dataset<Row> rows, SaveMode saveMode, Map<String, String> options) {
    TableHandle table = Locations.of(rows.sparkSession(), options);
    WriteMode mode =
        switch (saveMode) {
          case Append -> WriteMode.APPEND;
          case Overwrite -> WriteMode.REPLACE;
          case ErrorIfExists -> WriteMode.CREATE;
          case Ignore -> WriteMode.CREATE_IF_ABSENT;
        };
    if ((mode == WriteMode.CREATE || mode == WriteMode.CREATE_IF_ABSENT) && table.exists()) {
      if (mode == WriteMode.CREATE) {
        throw Unchecked.raise(
            QueryCompilationErrors.outputPathAlreadyExistsError(
                new org.apache.hadoop.fs.Path(table.toString())));
      }
      return;
    }
    if (WriteId.of(options).filter(id -> id.hasLandedIn(table)).isEmpty()) {
      write(rows, mode, options);
    }
  }

  static void write(Dataset<Row> rows, WriteMode mode, Map<String, String> options) {
    rows.write()
        .format(SaveSink.class.getName())
        .options(options)
        .option(MODE, mode.name())
        .mode(SaveMode.Append)
        .save();
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    throw new UnsupportedOperationException("This provider only writes");
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    WriteMode mode =
        WriteMode.valueOf(requireNonNull(new CaseInsensitiveStringMap(options).get(MODE)));
    return new StagedSparkTable(
        new WriteRequest(Locations.of(SparkSession.active(), options), schema, mode, options));
  }
}
