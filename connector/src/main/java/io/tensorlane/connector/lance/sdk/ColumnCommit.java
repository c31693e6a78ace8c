package io.tensorlane.connector.lance.sdk;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Merge;

/** Adds new columns to a table, with one more data file for each fragment that has values. */
public final class ColumnCommit implements Change {
  private final TableVersion scanned;
  private final FileSpec spec;
  private final Map<Integer, FragmentMetadata> before;
  private final Map<Integer, WrittenFragments> files;
  private final WrittenFragments all;

  private ColumnCommit(TableVersion scanned, FileSpec spec, Map<Integer, WrittenFragments> files) {
    this.scanned = scanned;
    this.spec = spec;
    this.files = files;
    this.all = WrittenFragments.of(files.values().toArray(WrittenFragments[]::new));
    try (Dataset version = Datasets.open(scanned)) {
      before = Fragments.of(spec.table, version);
    }
  }

  /** Each file has a row for every row of its fragment in the scanned version, deleted or not. */
  public static void run(
      TableVersion scanned, FileSpec spec, Map<Integer, WrittenFragments> files) {
    ColumnCommit change = new ColumnCommit(scanned, spec, files);
    CommitLoop loop = new CommitLoop(spec.table);
    try {
      loop.run(change);
    } catch (RuntimeException e) {
      loop.abandon(change.all);
      throw e;
    }
  }

  @Override
  public Optional<Transaction> plan(@Nullable Dataset latest) {
    if (latest == null) {
      throw LanceException.dropped(spec.table);
    }
    all.requireFiles(spec.table);
    Map<Integer, FragmentMetadata> now = Fragments.of(spec.table, latest);
    // Rows that left a fragment while others appeared may be the same rows, now without values.
    if (Fragments.anyAdded(before, now)
        && files.keySet().stream().anyMatch(id -> hasLostRows(id, now))) {
      throw LanceException.conflict(scanned, "updated, moved or replaced rows that get new values");
    }
    TableLayout layout = TableLayout.of(spec.table, latest);
    List<Field> added = spec.schema().getFields();
    if (layout.format() != spec.format || !added.stream().allMatch(layout::hasRoomFor)) {
      throw LanceException.conflict(scanned, "added columns");
    }
    Schema schema =
        new Schema(
            Stream.concat(layout.schema().getFields().stream(), added.stream()).toList(),
            layout.schema().getCustomMetadata());
    return Optional.of(
        Change.of(
            latest.version(),
            Merge.builder()
                .fragments(now.values().stream().map(this::withNewFile).toList())
                .schema(schema)
                .build()));
  }

  @Override
  public boolean isIn(Dataset version) {
    return all.rows() > 0
        ? all.isIn(version)
        : Names.of(TableLayout.of(spec.table, version).schema().getFields())
            .containsAll(Names.of(spec.schema().getFields()));
  }

  private boolean hasLostRows(int id, Map<Integer, FragmentMetadata> now) {
    FragmentMetadata read = requireNonNull(before.get(id));
    return !Fragments.sameRows(read, now.get(id))
        || read.getNumRows() != requireNonNull(now.get(id)).getNumRows();
  }

  private FragmentMetadata withNewFile(FragmentMetadata fragment) {
    WrittenFragments file = files.get(fragment.getId());
    if (file == null) {
      return fragment;
    } else if (file.fragmentCount() != 1 || file.rows() != fragment.getPhysicalRows()) {
      throw new IllegalStateException(
          "The new file does not line up with fragment " + fragment.getId());
    }
    return Fragments.withFiles(
        fragment, Stream.concat(fragment.getFiles().stream(), file.files().stream()).toList());
  }
}
