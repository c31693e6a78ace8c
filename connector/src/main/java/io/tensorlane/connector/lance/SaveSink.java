package io.tensorlane.connector.lance;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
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

  public SaveSink() {}

  static void save(Dataset<Row> rows, SaveMode saveMode, Map<String, String> options) {
    TableLocation table = Locations.of(rows.sparkSession(), options);
    WriteMode mode =
        switch (saveMode) {
          case Append -> WriteMode.APPEND;
          case Overwrite -> WriteMode.REPLACE;
          case ErrorIfExists -> WriteMode.CREATE;
          case Ignore -> WriteMode.CREATE_IF_ABSENT;
        };
    if ((mode == WriteMode.CREATE || mode == WriteMode.CREATE_IF_ABSENT)
        && TableLayout.exists(table)) {
      if (mode == WriteMode.CREATE) {
        throw Unchecked.raise(
            QueryCompilationErrors.outputPathAlreadyExistsError(
                new org.apache.hadoop.fs.Path(table.toString())));
      }
      return;
    }
    write(rows, mode, options);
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
    return new NewTable(
        new WriteRequest(Locations.of(SparkSession.active(), options), schema, mode, Map.of()));
  }
}
