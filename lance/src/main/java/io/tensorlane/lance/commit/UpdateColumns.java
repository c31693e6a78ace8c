package io.tensorlane.lance.commit;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.Fragments;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.workaround.FieldIds;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.operation.Operation;
import org.lance.operation.Update;

/** Gives columns other values, with one more data file for each fragment in which they change. */
public final class UpdateColumns implements Change {
  /** Stands in a file's list of fields for one that a later file holds. */
  private static final int REPLACED = -2;

  private final TableVersion scanned;
  private final FileSpec spec;
  private final Set<Integer> fields;
  private final Map<Integer, FragmentMetadata> before;
  private final Map<Integer, WrittenFragments> files;

  /** Each file has a row for every row of its fragment in the scanned version, deleted or not. */
  public UpdateColumns(TableVersion scanned, FileSpec spec, Map<Integer, WrittenFragments> files) {
    this.scanned = scanned;
    this.spec = spec;
    this.files = files;
    fields = FieldIds.all(spec.schema().getFields()).boxed().collect(Collectors.toSet());
    before = Fragments.of(scanned);
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    Map<Integer, FragmentMetadata> now = latest.fragments();
    AddColumns.requireRowsInPlace(scanned, before, now, files.keySet());
    TableLayout layout = TableLayout.of(latest);
    if (layout.format() != spec.format()
        || !spec.schema().getFields().stream()
            .allMatch(
                own ->
                    layout.fields().stream()
                        .anyMatch(stored -> FieldIds.areInterchangeable(own, stored)))) {
      throw scanned.conflict("dropped, renamed or replaced columns that get new values");
    }
    List<FragmentMetadata> updated =
        files.keySet().stream()
            .filter(id -> Fragments.sameRows(requireNonNull(before.get(id)), now.get(id)))
            .map(id -> withNewFile(requireNonNull(now.get(id))))
            .toList();
    if (updated.size() < files.size()) {
      throw scanned.conflict("deleted or replaced rows that get new values");
    }
    return updated.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Update.builder()
                .updatedFragments(updated)
                .fieldsModified(fields.stream().mapToLong(Integer::longValue).toArray())
                .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
                .build());
  }

  @Override
  public WrittenFragments written() {
    return WrittenFragments.of(files.values().stream());
  }

  private FragmentMetadata withNewFile(FragmentMetadata fragment) {
    // The new file repeats the values that the other rows had.
    if (!holders(fragment).equals(holders(requireNonNull(before.get(fragment.getId()))))) {
      throw scanned.conflict("changed the same columns");
    }
    return AddColumns.withFile(
        Fragments.withFiles(
            fragment,
            fragment.getFiles().stream()
                .map(this::withoutFields)
                .filter(file -> IntStream.of(file.getFields()).anyMatch(id -> id != REPLACED))
                .toList()),
        requireNonNull(files.get(fragment.getId())));
  }

  private List<String> holders(FragmentMetadata fragment) {
    return fragment.getFiles().stream()
        .filter(file -> IntStream.of(file.getFields()).anyMatch(fields::contains))
        .map(DataFile::getPath)
        .toList();
  }

  private DataFile withoutFields(DataFile file) {
    return new DataFile(
        file.getPath(),
        IntStream.of(file.getFields()).map(id -> fields.contains(id) ? REPLACED : id).toArray(),
        file.getColumnIndices(),
        file.getFileMajorVersion(),
        file.getFileMinorVersion(),
        file.getFileSizeBytes(),
        file.getBaseId().orElse(null));
  }
}
