package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.lance.sdk.FileSpec;
import io.tensorlane.connector.lance.sdk.RewriteCheck;
import io.tensorlane.connector.lance.sdk.TableLayout;
import io.tensorlane.connector.lance.sdk.TableVersion;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.serializer.arrow.WriteRules;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.types.StructType;

/** Opens a task's writer. With a batch size of 0, batches are sized by bytes. */
public record LanceWriterFactory(
    FileSpec files, StructType columns, WriteRules rules, int batchRows)
    implements DataWriterFactory, StreamingDataWriterFactory {
  /** For rows that were read from the version, with all its columns. */
  public static LanceWriterFactory forRewrite(
      TableVersion version, StructType columns, Map<String, String> options) {
    TableLayout layout = RewriteCheck.run(version);
    if (columns.size() != layout.schema().getFields().size()) {
      throw new UsageException(
          "The Lance table %s has the columns %s, and rewriting its rows from %s alone would lose values. Name the table by its path."
              .formatted(
                  version.location(),
                  Names.of(layout.schema().getFields()),
                  List.of(columns.fieldNames())));
    }
    return forAppend(version.location(), layout, columns, options);
  }

  /** For files that hold only these columns, which the table does not have yet. */
  public static LanceWriterFactory forNewColumns(
      TableVersion version, StructType columns, Map<String, String> options) {
    return new WritePlanner(
            new WriteRequest(version.location(), columns, WriteMode.APPEND, options))
        .newColumns(TableLayout.of(version));
  }

  static LanceWriterFactory forAppend(
      TableLocation table, TableLayout layout, StructType columns, Map<String, String> options) {
    Map<String, String> fixedColumns = new HashMap<>(options);
    fixedColumns.keySet().removeIf(LanceOptions.MERGE_SCHEMA::equalsIgnoreCase);
    return new WritePlanner(new WriteRequest(table, columns, WriteMode.APPEND, fixedColumns))
        .append(layout)
        .writers();
  }

  public LanceWriterFactory forAnyLists() {
    return new LanceWriterFactory(files.forAnyLists(), columns, rules, batchRows);
  }

  /** Its commit gives {@link WrittenFragments}. */
  public DataWriter<InternalRow> open() {
    return new LanceDataWriter(this);
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partition, long task) {
    return open();
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partition, long task, long epoch) {
    return open();
  }
}
