package io.tensorlane.lance.commit;

import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.StoredNames;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Fragments;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.workaround.FieldIds;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.operation.Merge;
import org.lance.operation.Operation;

/** A change of a table's columns or metadata, which writes no data. */
public final class Alter implements Change {
  private final Function<TableLayout, Schema> edit;
  private Schema planned = new Schema(List.of());

  /** The edit gives fields with their ids. It is applied again if another job gets in between. */
  public Alter(Function<TableLayout, Schema> edit) {
    this.edit = edit;
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    TableLayout layout = TableLayout.of(latest);
    planned = edit.apply(layout);
    if (planned.equals(layout.schema()) && !StoredNames.anyTemporary(planned)) {
      return Optional.empty();
    }
    Set<Integer> ids = FieldIds.all(planned.getFields()).boxed().collect(Collectors.toSet());
    List<FragmentMetadata> fragments =
        latest.fragments().values().stream()
            .map(fragment -> withoutUnusedFiles(fragment, ids))
            .toList();
    return Optional.of(Merge.builder().fragments(fragments).schema(planned).build());
  }

  @Override
  public Optional<Operation> create(TableHandle table) {
    throw table.absent();
  }

  @Override
  public boolean isIn(OpenVersion version) {
    Schema found = TableLayout.of(version).schema();
    return SparkSchemas.of(found.getFields()).equals(SparkSchemas.of(planned.getFields()))
        && found.getCustomMetadata().equals(planned.getCustomMetadata());
  }

  /** Lets a vacuum remove the files of dropped columns. A fragment needs one, though. */
  static FragmentMetadata withoutUnusedFiles(FragmentMetadata fragment, Set<Integer> ids) {
    List<DataFile> used =
        fragment.getFiles().stream()
            .filter(file -> IntStream.of(file.getFields()).anyMatch(ids::contains))
            .toList();
    return used.isEmpty() ? fragment : Fragments.withFiles(fragment, used);
  }
}
