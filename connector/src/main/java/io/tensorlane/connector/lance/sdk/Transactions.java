package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Append;
import org.lance.operation.Merge;
import org.lance.operation.Overwrite;

/**
 * The transaction that adds written fragments to a given version. Lance's commit checks nothing.
 */
final class Transactions {
  /**
   * The read version of a create. Lance ignores it if there is no table, and otherwise fails
   * because there is no such version. With 0 it would replace the table of a job that got there
   * first.
   */
  private static final long NO_SUCH_VERSION = Long.MAX_VALUE;

  private final FileSpec spec;
  private final List<FragmentMetadata> fragments;
  private final Optional<Epoch> epoch;

  Transactions(FileSpec spec, WrittenFragments fragments, Optional<Epoch> epoch) {
    this.spec = spec;
    this.fragments = fragments.fragments();
    this.epoch = epoch;
  }

  Transaction create() {
    return overwrite(NO_SUCH_VERSION, spec.schema().getFields(), Map.of());
  }

  Transaction replace(Dataset table, boolean keepsProperties) {
    return overwrite(
        table.version(),
        SearchDistances.carryOver(spec.table, table, spec.schema().getFields()),
        TableMetadata.lasting(TableMetadata.of(spec.table, table), keepsProperties));
  }

  /**
   * Empty if there is nothing to add, which Lance would refuse. Of Lance's operations only a merge
   * adds rows and columns at once. It also lets no other change of rows get in between, which an
   * exclusive append needs.
   */
  Optional<Transaction> append(Dataset table, Set<String> newColumns, boolean exclusive) {
    TableLayout layout = TableLayout.of(spec.table, table);
    List<Field> added = layout.columnsToAdd(spec, newColumns);
    if (added.isEmpty() && fragments.isEmpty()) {
      return Optional.empty();
    } else if (added.isEmpty()
        && (!exclusive || table.hasStableRowIds() || spec.table.folder().isEmpty())) {
      return Optional.of(Change.of(table.version(), Append.builder().fragments(fragments).build()));
    } else if (table.hasStableRowIds()) {
      throw new UsageException(
          "The Lance table %s has stable row ids, so mergeSchema cannot add to it. Use plain appends, and ALTER TABLE."
              .formatted(spec.table));
    }

    List<Field> fields =
        Stream.concat(layout.schema().getFields().stream(), added.stream()).toList();
    return Optional.of(
        Change.of(
            table.version(),
            Merge.builder()
                .fragments(withExisting(table))
                .schema(new Schema(fields, layout.schema().getCustomMetadata()))
                .build()));
  }

  private Transaction overwrite(long version, List<Field> fields, Map<String, String> kept) {
    Schema written = spec.schema();
    Map<String, String> metadata = new TreeMap<>(written.getCustomMetadata());
    metadata.putAll(kept);
    TableMetadata.correctVectorSizes(metadata, written.getFields());
    epoch.ifPresent(batch -> batch.recordIn(metadata));
    return Change.of(
        version,
        Overwrite.builder()
            .fragments(fragments)
            .schema(new Schema(FieldIds.strip(fields), metadata))
            .build());
  }

  /**
   * A merge lists every fragment, and numbers the new ones itself. Only the manifest knows the ids
   * that deleted fragments had, and those that another client's compaction has reserved.
   */
  private List<FragmentMetadata> withExisting(Dataset table) {
    List<FragmentMetadata> all = new ArrayList<>(Fragments.of(spec.table, table).values());
    long reserved =
        ManifestFile.read(spec.table, table.version())
            .orElseThrow(() -> needsFolder(spec.table, "mergeSchema cannot add columns to"))
            .maxFragmentId();
    int id = all.stream().map(FragmentMetadata::getId).reduce(Math.toIntExact(reserved), Math::max);
    for (FragmentMetadata fragment : fragments) {
      all.add(
          new FragmentMetadata(++id, fragment.getFiles(), fragment.getPhysicalRows(), null, null));
    }
    return all;
  }

  static UsageException needsFolder(TableLocation table, String refusal) {
    return new UsageException(
        "%s the Lance table %s without Hadoop's connector for that store. Add its jar, with its credentials."
            .formatted(refusal, table));
  }
}
