package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.arrow.SparkSchemas;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.fragment.DataFile;
import org.lance.operation.Merge;

/** A change of a table's columns or metadata, which writes no data. */
public final class Alteration implements Change {
  private final TableLocation table;
  private final Function<TableLayout, Schema> edit;
  private Schema planned = new Schema(List.of());

  private Alteration(TableLocation table, Function<TableLayout, Schema> edit) {
    this.table = table;
    this.edit = edit;
  }

  /** The edit gives fields with their ids. It is applied again if another job gets in between. */
  public static void run(TableLocation table, Function<TableLayout, Schema> edit) {
    new CommitLoop(table).run(new Alteration(table, edit));
  }

  @Override
  public Optional<Transaction> plan(@Nullable Dataset latest) {
    if (latest == null) {
      throw TableFiles.noTable(table);
    }
    TableLayout layout = TableLayout.of(table, latest);
    planned = edit.apply(layout);
    if (planned.equals(layout.schema())) {
      return Optional.empty();
    }
    Set<Integer> ids = FieldIds.all(planned.getFields()).boxed().collect(Collectors.toSet());
    List<FragmentMetadata> fragments =
        Fragments.of(table, latest).values().stream()
            .map(fragment -> withoutIdleFiles(fragment, ids))
            .toList();
    return Optional.of(
        Change.of(latest.version(), Merge.builder().fragments(fragments).schema(planned).build()));
  }

  @Override
  public boolean isIn(Dataset version) {
    Schema found = TableLayout.of(table, version).schema();
    return SparkSchemas.of(found.getFields()).equals(SparkSchemas.of(planned.getFields()))
        && TableMetadata.properties(found).equals(TableMetadata.properties(planned));
  }

  /** Lets a vacuum remove the files of dropped columns. A fragment needs one, though. */
  private static FragmentMetadata withoutIdleFiles(FragmentMetadata fragment, Set<Integer> ids) {
    List<DataFile> used =
        fragment.getFiles().stream()
            .filter(file -> IntStream.of(file.getFields()).anyMatch(ids::contains))
            .toList();
    return used.isEmpty() ? fragment : Fragments.withFiles(fragment, used);
  }
}
