package io.tensorlane.lance.commit;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.Fragments;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.operation.Merge;
import org.lance.operation.Operation;

/** Adds new columns to a table, with one more data file for each fragment that has values. */
public final class AddColumns implements Change {
  private final TableVersion scanned;
  private final FileSpec spec;
  private final Map<Integer, FragmentMetadata> before;
  private final Map<Integer, WrittenFragments> files;

  /** Each file has a row for every row of its fragment in the scanned version, deleted or not. */
  public AddColumns(TableVersion scanned, FileSpec spec, Map<Integer, WrittenFragments> files) {
    this.scanned = scanned;
    this.spec = spec;
    this.files = files;
    this.before = Fragments.of(scanned);
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    Map<Integer, FragmentMetadata> now = latest.fragments();
    requireRowsInPlace(scanned, before, now, files.keySet());
    TableLayout layout = TableLayout.of(latest);
    List<Field> added = spec.schema().getFields();
    if (layout.format() != spec.format() || !added.stream().allMatch(layout::hasRoomFor)) {
      throw scanned.conflict("added columns");
    }
    return Optional.of(
        Merge.builder()
            .fragments(now.values().stream().map(this::withNewFile).toList())
            .schema(layout.with(added))
            .build());
  }

  @Override
  public boolean isIn(OpenVersion version) {
    return written().rows() > 0
        ? written().isIn(version)
        : Names.of(version.schema().getFields()).containsAll(Names.of(spec.schema().getFields()));
  }

  @Override
  public WrittenFragments written() {
    return WrittenFragments.of(files.values().stream());
  }

  /**
   * Rows that left a fragment while others appeared may be the same rows, without the new values.
   */
  static void requireRowsInPlace(
      TableVersion scanned,
      Map<Integer, FragmentMetadata> before,
      Map<Integer, FragmentMetadata> now,
      Set<Integer> fragments) {
    if (Fragments.anyAdded(before, now)
        && fragments.stream()
            .anyMatch(id -> hasLostRows(requireNonNull(before.get(id)), now.get(id)))) {
      throw scanned.conflict("updated, moved or replaced rows that get new values");
    }
  }

  static FragmentMetadata withFile(FragmentMetadata fragment, WrittenFragments file) {
    if (file.fragmentCount() != 1 || file.rows() != fragment.getPhysicalRows()) {
      throw new IllegalStateException(
          "The new file does not line up with fragment " + fragment.getId());
    }
    return Fragments.withFiles(
        fragment, Stream.concat(fragment.getFiles().stream(), file.files().stream()).toList());
  }

  private static boolean hasLostRows(FragmentMetadata read, @Nullable FragmentMetadata now) {
    return !Fragments.sameRows(read, now) || read.getNumRows() != requireNonNull(now).getNumRows();
  }

  private FragmentMetadata withNewFile(FragmentMetadata fragment) {
    WrittenFragments file = files.get(fragment.getId());
    return file == null ? fragment : withFile(fragment, file);
  }
}
