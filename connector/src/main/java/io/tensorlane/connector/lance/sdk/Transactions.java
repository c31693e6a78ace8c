package io.tensorlane.connector.lance.sdk;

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
   * adds rows and changes the schema or its metadata at once. It also lets no other change of rows
   * get in between, which an exclusive append needs.
   */
  Optional<Transaction> append(Dataset table, Set<String> newColumns, boolean exclusive) {
    TableLayout layout = TableLayout.of(spec.table, table);
    List<Field> added = layout.columnsToAdd(spec, newColumns);
    if (added.isEmpty() && fragments.isEmpty()) {
      return Optional.empty();
    } else if (added.isEmpty() && epoch.isEmpty() && (!exclusive || table.hasStableRowIds())) {
      return Optional.of(Change.of(table.version(), Append.builder().fragments(fragments).build()));
    } else if (table.hasStableRowIds()) {
      throw new UsageException(
          "The Lance table %s has stable row ids, so neither a stream nor mergeSchema can add to it. Use plain appends, and ALTER TABLE."
              .formatted(spec.table));
    }
    Map<String, String> metadata = metadata(layout.schema().getCustomMetadata());
    List<FragmentMetadata> all = withExisting(table, metadata);
    List<Field> fields =
        Stream.concat(layout.schema().getFields().stream(), added.stream()).toList();
    return Optional.of(
        Change.of(
            table.version(),
            Merge.builder().fragments(all).schema(new Schema(fields, metadata)).build()));
  }

  private Transaction overwrite(long version, List<Field> fields, Map<String, String> kept) {
    Schema written = spec.schema();
    Map<String, String> metadata = new TreeMap<>(written.getCustomMetadata());
    metadata.putAll(kept);
    return Change.of(
        version,
        Overwrite.builder()
            .fragments(fragments)
            .schema(new Schema(FieldIds.strip(fields), metadata(metadata)))
            .build());
  }

  private Map<String, String> metadata(Map<String, String> others) {
    Map<String, String> metadata = new TreeMap<>(others);
    epoch.ifPresent(batch -> batch.recordIn(metadata));
    return metadata;
  }

  /**
   * A merge lists every fragment, and numbers the new ones itself. The metadata gets the last id.
   */
  private List<FragmentMetadata> withExisting(Dataset table, Map<String, String> metadata) {
    List<FragmentMetadata> all = new ArrayList<>(Fragments.of(spec.table, table).values());
    // An index still has entries for a deleted fragment, and would apply them to a namesake.
    Stream<Integer> indexed =
        table.getIndexes().stream().flatMap(index -> index.fragments().orElse(List.of()).stream());
    int id =
        Stream.concat(all.stream().map(FragmentMetadata::getId), indexed)
            .reduce(
                Integer.parseInt(metadata.getOrDefault(TableMetadata.LAST_FRAGMENT, "-1")),
                Math::max);
    for (FragmentMetadata fragment : fragments) {
      all.add(
          new FragmentMetadata(++id, fragment.getFiles(), fragment.getPhysicalRows(), null, null));
    }
    metadata.put(TableMetadata.LAST_FRAGMENT, Integer.toString(id));
    return all;
  }
}
