package io.tensorlane.lance.scan;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.workaround.SpannedPages;
import io.tensorlane.lance.workaround.SpentLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** A scan in the SDK's terms, and the dataset that it reads. Its windows share it. */
final class SdkScan implements AutoCloseable {
  /** Batches that are decoded ahead of the reader. More would only take memory. */
  private static final int READAHEAD = 2;

  /** Lance plans each name in time that grows with the square of the dataset's columns. */
  private static final long MAX_NAMING_STEPS = 10_000_000;

  private static final int FEW_NAMES = 16;

  final TaskScan task;
  final ScanSpec spec;
  private final @Nullable Dataset view;

  /** Whether Lance is told the columns, or else gives all. */
  private final boolean named;

  /** The stored columns of a batch, in order. */
  private final List<String> stored;

  /** To fetch, it keeps the deleted rows in a view, so that an address tells a row's offset. */
  SdkScan(TaskScan task, ScanSpec spec, boolean fetches) {
    this.task = task;
    this.spec = spec;
    List<Field> table = task.columns();
    List<Field> decoded = FieldPath.select(table, spec.decodedFields());
    Views views =
        decoded.isEmpty() || (decoded.equals(table) && !fetches && !task.outgrowsCache())
            ? null
            : task.viewsFor(spec).orElse(null);
    List<String> all = Names.of(views == null ? table : decoded);
    List<String> wanted = Names.of(FieldPath.select(table, spec.fields()));
    long steps = (long) wanted.size() * all.size() * all.size();
    named =
        !wanted.equals(all)
            && wanted.stream().allMatch(name -> FieldPath.of(name).isSpellable())
            && (wanted.size() <= FEW_NAMES
                || (views == null
                    && (steps <= MAX_NAMING_STEPS || table.stream().anyMatch(FieldKeys::isBlob))));
    stored = named ? wanted : all;
    view =
        views == null
            ? null
            : views.open(wholeWhereScattered(decoded, views), task.fragmentIds(), fetches);
  }

  /** A field that was added to a struct later does not know which of the structs are null. */
  private List<Field> wholeWhereScattered(List<Field> parts, Views views) {
    Map<String, Set<Integer>> together = new HashMap<>();
    parts.stream()
        .filter(FieldKeys::hasSeparateFields)
        .forEach(part -> together.put(part.getName(), views.leaves(List.of(part))));
    List<FieldPath> fields = new ArrayList<>(spec.decodedFields());
    for (int id : together.isEmpty() ? List.<Integer>of() : task.fragmentIds()) {
      List<Set<Integer>> files =
          task.files().of(id).stream()
              .map(file -> IntStream.of(file.getFields()).boxed().collect(Collectors.toSet()))
              .toList();
      for (String column : List.copyOf(together.keySet())) {
        if (files.stream().noneMatch(file -> file.containsAll(together.get(column)))) {
          fields.add(FieldPath.of(column));
          together.remove(column);
        }
      }
    }
    return FieldPath.select(task.columns(), fields);
  }

  /** Where each column lies in a batch of these, whose names are not always the table's. */
  Map<String, Integer> positionsIn(List<Field> batch) {
    Map<String, Integer> positions = new HashMap<>();
    for (int i = 0; i < batch.size(); i++) {
      positions.putIfAbsent(i < stored.size() ? stored.get(i) : batch.get(i).getName(), i);
    }
    return positions;
  }

  void checkFiles(Window window) {
    task.call(
        window.fragments(),
        () -> {
          task.files().check(window.fragments(), Set.copyOf(stored), !spec.filter().isNone());
          return true;
        });
  }

  /** Empty if the rows are known to end before that part of the window. */
  Optional<LanceScanner> start(Window window, SpannedPages.Part part) {
    if (part.batchRows() < 1) {
      throw new IllegalArgumentException("Lance returns no rows for a batch size of 0");
    }
    ScanOptions.Builder options =
        new ScanOptions.Builder()
            .batchSize(part.batchRows())
            .batchReadahead(READAHEAD)
            .collectStats(true)
            .withRowId(spec.fields().contains(FieldPath.ROW_ID))
            .withRowAddress(spec.fields().contains(FieldPath.ROW_ADDRESS))
            .useScalarIndex(spec.filter().usesIndexes());
    if (named) {
      options.columns(
          stored.stream()
              .map(name -> FieldPath.of(task.version().storedName(name)).quoted())
              .toList());
    }
    if (!window.fragments().isEmpty()) {
      options.fragmentIds(window.fragments());
    }
    long left = window.rows() == ScanSpec.NO_LIMIT ? window.rows() : window.rows() - part.skipped();
    long limit = Math.min(left, part.most());
    if (window.pick() instanceof Window.Listed listed) {
      options.filter(
          RowIds.among(
              listed.rowIds().stream()
                  .mapToLong(Long::longValue)
                  .skip(part.skipped())
                  .limit(limit)));
    } else {
      Filter filter =
          window.pick() instanceof Window.Where where
              ? spec.filter().and(new Filter(where.sql(), Set.of(), false))
              : spec.filter();
      if (!filter.isNone()) {
        options.filter(filter.sql());
      }
      if (window.offset() + part.skipped() > 0) {
        options.offset(window.offset() + part.skipped());
      }
      if (limit < ScanSpec.NO_LIMIT && !SpentLimit.threatens(spec)) {
        options.limit(limit);
      }
    }
    // For Lance a limit of 0 is none.
    return limit > 0
        ? Optional.of((view == null ? task.version().dataset() : view).newScan(options.build()))
        : Optional.empty();
  }

  @Override
  public void close() {
    if (view != null) {
      view.close();
    }
  }
}
