package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.Fragments;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.FragmentMetadata;
import org.lance.operation.Merge;
import org.lance.operation.Operation;

/** Changes the types of columns: each gets new field ids, and a new file in every fragment. */
public final class ReplaceColumns implements Change {
  private final TableVersion scanned;
  private final TableLayout layout;
  private final Map<Integer, FragmentMetadata> before;
  private final Schema schema;
  private final Map<Integer, WrittenFragments> files;

  /** Each file has a row for every row of its fragment in the scanned version, deleted or not. */
  public ReplaceColumns(TableVersion scanned, Schema schema, Map<Integer, WrittenFragments> files) {
    this.scanned = scanned;
    this.layout = scanned.layout();
    this.before = Fragments.of(scanned);
    this.schema = schema;
    this.files = files;
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    Collection<FragmentMetadata> now = latest.fragments().values();
    if (!TableLayout.of(latest).equals(layout)
        || !now.stream()
            .allMatch(fragment -> Fragments.sameFiles(fragment, before.get(fragment.getId())))) {
      throw scanned.conflict("added rows or changed columns");
    }
    Set<Integer> ids = FieldIds.all(schema.getFields()).boxed().collect(Collectors.toSet());
    return Optional.of(
        Merge.builder()
            .schema(schema)
            .fragments(
                now.stream()
                    // A fragment without live rows has no new file.
                    .map(
                        fragment ->
                            files.containsKey(fragment.getId())
                                ? AddColumns.withFile(fragment, files.get(fragment.getId()))
                                : fragment)
                    .map(fragment -> Alter.withoutUnusedFiles(fragment, ids))
                    .toList())
            .build());
  }

  @Override
  public WrittenFragments written() {
    return WrittenFragments.of(files.values().stream());
  }
}
