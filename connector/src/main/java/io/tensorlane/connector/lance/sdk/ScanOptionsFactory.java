package io.tensorlane.connector.lance.sdk;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lance.ipc.ColumnOrdering;
import org.lance.ipc.ScanOptions;

/** Spells a request for some rows in the SDK's terms. */
final class ScanOptionsFactory {
  /** Batches that are decoded ahead of the reader. The SDK's 16 would only take memory. */
  private static final int READAHEAD = 8;

  private ScanOptionsFactory() {}

  static ScanOptions of(ScanRequest request, RowSelection rows, int batchRows) {
    return of(request, rows, batchRows, 0, ScanRequest.NO_LIMIT);
  }

  /**
   * At most one batch's worth of a plain scan, after the rows to skip. Empty if the scan is known
   * to end before.
   */
  static Optional<ScanOptions> window(
      ScanRequest request, RowSelection rows, int batchRows, long skipped) {
    return Optional.of(of(request, rows, batchRows, skipped, batchRows))
        .filter(options -> options.getLimit().orElseThrow() > 0);
  }

  private static ScanOptions of(
      ScanRequest request, RowSelection rows, int batchRows, long skipped, long most) {
    if (batchRows < 1) {
      throw new IllegalArgumentException("Lance returns no rows for a batch size of 0");
    }
    ScanOptions.Builder options =
        new ScanOptions.Builder()
            .batchSize(batchRows)
            .batchReadahead(READAHEAD)
            .withRowId(request.rowId())
            .withRowAddress(request.rowAddress())
            .useScalarIndex(request.useScalarIndex());
    if (request.columns() != null) {
      // Lance adds the distance in any case, and logs a warning for each search that does not name
      // it.
      Stream<String> distance =
          Stream.ofNullable(request.nearest()).map(search -> Nearest.DISTANCE);
      options.columns(
          Stream.concat(request.columns().stream(), distance)
              .distinct()
              .map(name -> name.equals(Nearest.DISTANCE) ? name : quoted(name))
              .toList());
    }
    if (!rows.fragmentIds().isEmpty()) {
      options.fragmentIds(rows.fragmentIds());
    }
    if (request.nearest() != null) {
      // Without prefilter, Lance filters the results, and given fragments does not search at all.
      options.nearest(request.nearest().inSdk()).prefilter(true);
    }
    if (!request.order().isEmpty()) {
      options.setColumnOrderings(
          request.order().stream().map(ScanOptionsFactory::ordering).toList());
    }
    List<String> conditions = new ArrayList<>(Stream.ofNullable(request.filter()).toList());
    long limit = request.limit();
    long from = 0;
    if (rows instanceof RowSelection.Slice slice) {
      // The last slice has no end, so no row is lost even if a count in the manifest is wrong.
      boolean last = slice.index() == slice.count() - 1;
      if (request.isPlain()) {
        from = start(slice.liveRows(), slice.index(), slice);
        limit =
            last
                ? limit
                : Math.min(limit, start(slice.liveRows(), slice.index() + 1, slice) - from);
      } else {
        // An offset would count the rows that are left after the filter, the sort or the search.
        // A search knows the address only if it returns it.
        options.withRowAddress(request.rowAddress() || request.nearest() != null);
        long base = (long) slice.fragmentId() << Integer.SIZE;
        conditions.add("_rowaddr >= " + (base + start(slice.physicalRows(), slice.index(), slice)));
        if (!last) {
          conditions.add(
              "_rowaddr < " + (base + start(slice.physicalRows(), slice.index() + 1, slice)));
        }
      }
    }
    if (!conditions.isEmpty()) {
      options.filter(conditions.stream().collect(Collectors.joining(") AND (", "(", ")")));
    }
    if (from + skipped > 0) {
      options.offset(from + skipped);
    }
    limit = Math.min(limit - skipped, most);
    // Lance would spend the limit on an index's matches, and apply the rest of the filter to those.
    // Under a sort it does not. Spark applies the limit in any case, and then stops reading.
    boolean spentEarly =
        request.useScalarIndex() && request.filter() != null && request.order().isEmpty();
    if (limit != ScanRequest.NO_LIMIT && !spentEarly) {
      options.limit(limit);
    }
    return options.build();
  }

  private static long start(long rows, int index, RowSelection.Slice slice) {
    return rows * index / slice.count();
  }

  private static String quoted(String column) {
    return "`" + column + "`";
  }

  private static ColumnOrdering ordering(ScanRequest.SortKey key) {
    ColumnOrdering.Builder ordering = new ColumnOrdering.Builder();
    ordering.setColumnName(key.column());
    ordering.setAscending(key.ascending());
    ordering.setNullFirst(key.nullsFirst());
    return ordering.build();
  }
}
