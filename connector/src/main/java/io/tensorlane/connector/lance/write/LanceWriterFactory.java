package io.tensorlane.connector.lance.write;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.write.Dictionaries;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.RewriteCheck;
import io.tensorlane.serializer.arrow.WriteRules;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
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
    TableLayout layout = RewriteCheck.run(version, column -> true);
    if (columns.size() != layout.schema().getFields().size()) {
      throw new UsageException(
          "The Lance table %s has the columns %s, and rewriting its rows from %s alone would lose values. Name the table by its path."
              .formatted(
                  version.table(),
                  Names.of(layout.schema().getFields()),
                  List.of(columns.fieldNames())));
    }
    return WritePlanner.withoutNewColumns(
            new WriteRequest(version.table(), columns, WriteMode.APPEND, options), layout)
        .writers();
  }

  /** For files that hold only these columns, which the table does not have yet. */
  public static LanceWriterFactory forNewColumns(
      TableVersion version, StructType columns, Map<String, String> options) {
    return new WritePlanner(new WriteRequest(version.table(), columns, WriteMode.APPEND, options))
        .newColumns(version.layout());
  }

  /** For files that hold other values of these columns of the table, and no other column. */
  public static LanceWriterFactory forColumns(TableVersion version, StructType columns) {
    return new WritePlanner(new WriteRequest(version.table(), columns, WriteMode.APPEND, Map.of()))
        .columns(RewriteCheck.run(version, List.of(columns.fieldNames())::contains));
  }

  /**
   * For files that hold these fields, which are to take the place of the columns of their names.
   */
  static LanceWriterFactory forFields(
      TableHandle table, TableLayout layout, StructType columns, List<Field> fields) {
    return new WritePlanner(new WriteRequest(table, columns, WriteMode.APPEND, Map.of()))
        .inOneFile(layout, fields);
  }

  /** With the layout that suits any lists, and a single batch for any dictionary. */
  public LanceWriterFactory forOneFile() {
    boolean keyed = Dictionaries.among(files.schema().getFields()).findAny().isPresent();
    return new LanceWriterFactory(
        files.forAnyLists(), columns, rules, keyed ? Integer.MAX_VALUE : batchRows);
  }

  public LanceDataWriter open() {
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
