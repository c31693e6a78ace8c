package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.search.SearchSettings.Setting;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Shapes what any search has found into its result. */
final class Results {
  static final String ROW_ID = RowMetadata._rowid.name();

  /** Orders rows of equal rank, so that pages neither overlap nor skip one. */
  static final Column ADDRESS = functions.col(RowMetadata._rowaddr.name());

  private final Snapshot table;
  private final SearchSettings settings;

  /** The table's columns that are wanted, and perhaps the row id. */
  final List<String> selected = new ArrayList<>();

  private final List<String> added;

  /** The search adds columns of these names. */
  Results(SparkSession spark, Snapshot table, SearchSettings settings, String... added) {
    this.table = table;
    this.settings = settings;
    this.added = List.of(added);
    List<String> names = Names.of(table.fields());
    this.added.forEach(name -> requireUnused(names, name, "The Lance table " + table.version()));
    List<String> given = settings.names(Setting.COLUMNS);
    (given.isEmpty() ? names : given)
        .stream()
            .filter(name -> !this.added.contains(name))
            .map(
                name ->
                    name.equals(ROW_ID) ? name : StoredColumns.find(spark, table, name).getName())
            .distinct()
            .forEach(selected::add);
    if (settings.flag(Setting.WITH_ROW_ID).orElse(false) && !selected.contains(ROW_ID)) {
      selected.add(ROW_ID);
    }
  }

  static void requireUnused(List<String> names, String added, String owner) {
    if (names.stream().anyMatch(added::equalsIgnoreCase)) {
      throw new UsageException(
          "%s has a column '%s', and the search adds one of that name. Rename it."
              .formatted(owner, added));
    }
  }

  /** No more than the table has, since memory is reserved for each. */
  int rowsToFind() {
    return (int) Math.min(settings.rowsToFind(), Math.max(1, table.rows()));
  }

  /** The first rows in this order, of candidates that have all columns. */
  Dataset<Row> best(Dataset<Row> candidates, Column... order) {
    Dataset<Row> ranked = candidates.orderBy(order).limit(rowsToFind());
    ranked = settings.whole(Setting.OFFSET).map(ranked::offset).orElse(ranked);
    if (settings.prefilter().isEmpty()) {
      ranked = settings.text(Setting.FILTER).map(ranked::where).orElse(ranked);
    }
    return ranked.select(
        Stream.concat(selected.stream(), added.stream())
            .map(StoredColumns::column)
            .toArray(Column[]::new));
  }
}
