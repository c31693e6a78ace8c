package io.tensorlane.connector.lance.sdk;

import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Append;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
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
  private final Schema written;
  private final List<FragmentMetadata> fragments;

  Transactions(FileSpec spec, WrittenFragments fragments) {
    this.spec = spec;
    this.written = spec.schema();
    this.fragments = fragments.fragments();
  }

  Transaction create() {
    return replace(NO_SUCH_VERSION);
  }

  Transaction replace(long version) {
    return transaction(
        version,
        Overwrite.builder()
            .fragments(fragments)
            .schema(new Schema(FieldIds.strip(written.getFields()), written.getCustomMetadata()))
            .build());
  }

  /** Empty if there is nothing to add, which Lance would refuse. */
  Optional<Transaction> append(Dataset table, Set<String> newColumns) {
    TableLayout layout = TableLayout.of(spec.table, table);
    List<Field> added = columnsToAdd(layout, newColumns);
    if (added.isEmpty()) {
      return fragments.isEmpty()
          ? Optional.empty()
          : Optional.of(
              transaction(table.version(), Append.builder().fragments(fragments).build()));
    } else if (table.hasStableRowIds()) {
      throw new UsageException(
          "mergeSchema cannot add columns to %s, which has stable row ids. Add them first, with Lance's add_columns."
              .formatted(spec.table));
    }
    List<Field> fields =
        Stream.concat(layout.schema().getFields().stream(), added.stream()).toList();
    return Optional.of(
        transaction(
            table.version(),
            Merge.builder()
                .fragments(withExisting(table))
                .schema(new Schema(fields, layout.schema().getCustomMetadata()))
                .build()));
  }

  /** Fails if another job has changed the table so that the files no longer fit it. */
  private List<Field> columnsToAdd(TableLayout layout, Set<String> newColumns) {
    Map<String, Field> unwritten = new HashMap<>();
    layout.schema().getFields().forEach(field -> unwritten.put(field.getName(), field));
    List<Field> added = new ArrayList<>();
    boolean fits = layout.format() == spec.format;
    for (Field field : written.getFields()) {
      Field stored = unwritten.remove(field.getName());
      if (stored == null) {
        fits &=
            newColumns.contains(field.getName())
                && FieldIds.all(List.of(field)).allMatch(id -> id >= layout.nextFieldId());
        added.add(field);
      } else {
        fits &= FieldIds.areInterchangeable(field, stored);
      }
    }
    if (!fits || !unwritten.values().stream().allMatch(Field::isNullable)) {
      throw new LanceException(
          "Another job changed the columns or the file format of %s during this append, so nothing was added. Run it again."
              .formatted(spec.table));
    }
    return added;
  }

  /** A merge lists every fragment, and numbers the new ones itself. */
  private List<FragmentMetadata> withExisting(Dataset table) {
    List<FragmentMetadata> all =
        new ArrayList<>(table.getFragments().stream().map(Fragment::metadata).toList());
    // An index still has entries for a deleted fragment, and would apply them to a namesake.
    Stream<Integer> indexed =
        table.getIndexes().stream().flatMap(index -> index.fragments().orElse(List.of()).stream());
    int id =
        Stream.concat(all.stream().map(FragmentMetadata::getId), indexed)
            .max(Integer::compare)
            .orElse(-1);
    for (FragmentMetadata fragment : fragments) {
      all.add(
          new FragmentMetadata(++id, fragment.getFiles(), fragment.getPhysicalRows(), null, null));
    }
    return all;
  }

  private static Transaction transaction(long readVersion, Operation operation) {
    return new Transaction.Builder().readVersion(readVersion).operation(operation).build();
  }
}
