package io.tensorlane.connector.lance.sdk;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to read of some fragments. Batches hold the columns in this order, then the row id and the
 * row address if they are wanted. Null columns mean all, and a null filter or search none.
 */
public record ScanRequest(
    @Nullable List<String> columns,
    boolean rowId,
    boolean rowAddress,
    @Nullable String filter,
    List<SortKey> order,
    long limit,
    boolean useScalarIndex,
    @Nullable Nearest nearest)
    implements Serializable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public record SortKey(String column, boolean ascending, boolean nullsFirst)
      implements Serializable {
    @Override
    public String toString() {
      return column
          + (ascending ? " ASC" : " DESC")
          + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
    }
  }

  /**
   * The SDK passes Java's modified UTF-8, in which NUL and characters beyond U+FFFF are invalid.
   */
  public static boolean canSpell(String text) {
    return text.chars().noneMatch(unit -> unit == 0 || Character.isSurrogate((char) unit));
  }

  /** Whether a column of this name can be projected, filtered on or sorted by. */
  public static boolean canName(String column) {
    return !column.isEmpty() && column.indexOf('`') < 0 && canSpell(column);
  }

  /** Whether it gives all rows as they are stored, so that an offset costs nothing. */
  boolean isPlain() {
    return filter == null && order.isEmpty() && nearest == null;
  }

  /** The first rows, whatever the filter says. */
  public ScanRequest sample(int rows) {
    return new ScanRequest(columns, rowId, rowAddress, null, List.of(), rows, false, null);
  }

  /** The same search, for another query. */
  public ScanRequest nearestTo(List<Float> query) {
    return new ScanRequest(
        columns,
        rowId,
        rowAddress,
        filter,
        order,
        limit,
        useScalarIndex,
        requireNonNull(nearest).to(query));
  }
}
