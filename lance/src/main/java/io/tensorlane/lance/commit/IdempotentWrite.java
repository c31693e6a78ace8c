package io.tensorlane.lance.commit;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.snapshot.TableProperties;
import io.tensorlane.lance.workaround.SingleCommit;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.operation.Operation;

/**
 * A batch write that lands once for each version of an application. The schema's metadata records
 * the latest, in the commit of the rows. Only a replacement of some rows cannot change the schema,
 * and is recorded after its commit: repeating it gives the same table.
 */
public record IdempotentWrite(Change rows, String application, long version) implements Change {
  /** With the application's id. Stored tables hold it, so it may not change. */
  private static final String KEY = "tensorlane.txn.";

  /** Whether this version, or a later one, has landed. */
  public static boolean isIn(Schema table, String application, long version) {
    return TableProperties.hasReached(table, KEY + application, version);
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    if (isIn(latest.schema(), application, version)) {
      return Optional.empty();
    }
    // Being exclusive, one of two runs at once is planned again, and then finds the other.
    Optional<Operation> planned =
        rows instanceof Append append
            ? append.plan(latest, /* exclusive= */ true)
            : rows.plan(latest);
    if (planned.filter(org.lance.operation.Append.class::isInstance).isPresent()) {
      throw new UsageException(
          "Nothing was written to %s: txnAppId needs a table without stable row ids, on a store that Hadoop reaches. Use MERGE."
              .formatted(latest.table()));
    }
    return planned.map(this::recorded);
  }

  @Override
  public Optional<Operation> create(TableHandle table) {
    return rows.create(table).map(this::recorded);
  }

  @Override
  public boolean isIn(OpenVersion later) {
    return rows.isIn(later);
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
    table.commit(
        new Alter(
            layout ->
                isIn(layout.schema(), application, version)
                    ? layout.schema()
                    : recorded(layout.schema())));
  }

  private Operation recorded(Operation operation) {
    return SingleCommit.withSchema(operation, this::recorded);
  }

  private Schema recorded(Schema schema) {
    return TableProperties.withEntry(schema, KEY + application, version);
  }
}
