package io.tensorlane.lance.scan;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.workaround.IndexAudit;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * What to read of a version.
 *
 * @param fields beside stored ones, the row id and the row address. One inside a struct comes
 *     within its column.
 * @param limit for each task. A scan may give more rows.
 */
public record ScanSpec(
    TableVersion version, List<FieldPath> fields, Filter filter, long limit, Query query)
    implements Serializable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  /** All rows, as they are stored. */
  public static ScanSpec of(TableVersion version, List<FieldPath> fields) {
    return new ScanSpec(version, fields, Filter.NONE, NO_LIMIT, new Query.Plain());
  }

  public ScanSpec withFields(List<FieldPath> other) {
    return new ScanSpec(version, other, filter, limit, query);
  }

  public ScanSpec withFilter(Filter other) {
    return new ScanSpec(version, fields, other, limit, query);
  }

  public ScanSpec withLimit(long rows) {
    return new ScanSpec(version, fields, filter, Math.min(limit, rows), query);
  }

  public ScanSpec withQuery(Query other) {
    return new ScanSpec(version, fields, filter, limit, other);
  }

  /** Lets the filter use the version's scalar indexes, if it has any and all are right. */
  public ScanSpec withIndexes() {
    return withFilter(
        new Filter(
            filter.sql(), filter.columns(), IndexAudit.canFilter(version, filter.columns())));
  }

  /** Whether it gives the rows as they are stored, so that an offset costs nothing. */
  public boolean isSequential() {
    return filter.isNone() && query instanceof Query.Plain;
  }

  /** Its own and its filter's. */
  public List<FieldPath> decodedFields() {
    return Stream.concat(fields.stream(), filter.columns().stream().map(FieldPath::of)).toList();
  }
}
