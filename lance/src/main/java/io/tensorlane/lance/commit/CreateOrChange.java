package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.Optional;
import java.util.function.Function;
import org.lance.operation.Operation;

/** Creates a table, or changes the one that another job has created since this one began. */
public final class CreateOrChange implements Change {
  private final Change creation;
  private final Function<Snapshot, Change> otherwise;
  private Change planned;

  /** Both commit the same files. */
  public CreateOrChange(Change creation, Function<Snapshot, Change> otherwise) {
    this.creation = creation;
    this.otherwise = otherwise;
    this.planned = creation;
  }

  @Override
  public Optional<Operation> create(TableHandle table) {
    planned = creation;
    return creation.create(table);
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    planned = otherwise.apply(Snapshot.of(latest));
    return planned.plan(latest);
  }

  @Override
  public boolean isIn(OpenVersion version) {
    return planned.isIn(version);
  }

  @Override
  public WrittenFragments written() {
    return creation.written();
  }

  @Override
  public Optional<FormatVersion> format() {
    return planned.format();
  }
}
