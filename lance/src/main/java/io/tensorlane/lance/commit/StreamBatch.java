package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.workaround.SingleCommit;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.Optional;
import org.lance.operation.Operation;

/**
 * One batch of a streaming query, which lands once however often Spark runs it. Of Lance's
 * operations only a merge could record an appended batch with its rows, and it fails every
 * compaction under way. So that is left to {@link StreamProgress}. A batch that creates or replaces
 * the table is recorded in the schema's metadata.
 */
public record StreamBatch(Change rows, String query, long number) implements Change {
  /** With the query's id. Stored tables hold it, so it may not change. */
  private static final String KEY = "tensorlane.stream.";

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    StreamProgress progress = new StreamProgress(latest.table(), query, number);
    if (TableProperties.hasReached(latest.schema(), KEY + query, number)
        || progress.holdsBatch(latest)) {
      return Optional.empty();
    }
    Optional<Operation> planned = rows.plan(latest);
    if (rows instanceof Append && written().fragmentCount() > 0) {
      progress.begin(latest, written());
    }
    return planned.map(this::recorded);
  }

  @Override
  public Optional<Operation> create(TableHandle table) {
    return rows.create(table).map(this::recorded);
  }

  @Override
  public WrittenFragments written() {
    return rows.written();
  }

  @Override
  public Optional<FormatVersion> format() {
    return rows.format();
  }

  @Override
  public void finish(TableHandle table) {
    new StreamProgress(table, query, number).finish();
  }

  private Operation recorded(Operation operation) {
    return operation instanceof org.lance.operation.Overwrite
        ? SingleCommit.withSchema(
            operation, schema -> TableProperties.withEntry(schema, KEY + query, number))
        : operation;
  }
}
