package io.tensorlane.cli.convert;

import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.SafeNames;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Applies {@code --where} and {@code --select}. */
public record Selection(Optional<String> condition, List<String> lists) {
  Dataset<Row> where(Dataset<Row> rows) {
    return condition.map(text -> blaming("--where", () -> rows.where(text))).orElse(rows);
  }

  /** With {@code keepSplits}, the column of splits stays although the lists leave it out. */
  Dataset<Row> select(Dataset<Row> rows, boolean keepSplits) {
    if (lists.isEmpty()) {
      return rows;
    }
    List<Column> columns = columns(rows, lists, "--select");
    Dataset<Row> selected = rows.select(columns.toArray(Column[]::new));
    if (Stream.of(selected.columns()).distinct().count() < selected.columns().length) {
      throw new UsageException(
          "--select gives two columns the same name: %s.".formatted(List.of(selected.columns())));
    }
    Optional<StructField> split =
        ColumnKeys.splitOf(rows.schema())
            .filter(any -> keepSplits && ColumnKeys.splitOf(selected.schema()).isEmpty());
    if (split.isEmpty()) {
      return selected;
    } else if (Columns.find(selected.schema(), split.get().name()).isPresent()) {
      // The user has named the splits anew.
      return selected.withMetadata(split.get().name(), split.get().metadata());
    }
    columns.add(Columns.named(split.get().name()));
    return blaming(
        "--select keeps the splits, unless you add --no-splits",
        () -> rows.select(columns.toArray(Column[]::new)));
  }

  /** Each list holds names or SQL expressions, between commas. A column's name wins. */
  static List<Column> columns(Dataset<Row> rows, List<String> lists, String flag) {
    List<Column> columns = new ArrayList<>();
    for (String list : lists) {
      List<String> pieces =
          byName(rows.schema(), list).isPresent() ? List.of(list) : List.of(list.split(",", -1));
      int start = 0;
      for (int end = 1; end <= pieces.size(); end++) {
        // A comma may be part of a name or an expression, which is then not yet complete.
        String item = String.join(",", pieces.subList(start, end));
        Optional<Column> column =
            byName(rows.schema(), item)
                .or(() -> byName(rows.schema(), item.strip()))
                .or(() -> expression(rows, item));
        if (column.isPresent()) {
          columns.add(column.get());
          start = end;
        }
      }
      if (start < pieces.size()) {
        throw new UsageException(
            "%s has '%s', which is neither a column nor a SQL expression. The columns are %s."
                .formatted(
                    flag,
                    String.join(",", pieces.subList(start, pieces.size())),
                    List.of(rows.columns())));
      }
    }
    blaming(flag, () -> rows.select(columns.toArray(Column[]::new)));
    return columns;
  }

  private static Optional<Column> byName(StructType schema, String name) {
    return Columns.find(schema, name)
        .or(
            () ->
                Stream.of(schema.fields())
                    .filter(field -> SafeNames.originalName(field).equals(name))
                    .findFirst())
        .map(field -> Columns.named(field.name()));
  }

  private static Optional<Column> expression(Dataset<Row> rows, String text) {
    try {
      rows.sparkSession().sessionState().sqlParser().parseExpression(text);
      return Optional.of(functions.expr(text));
    } catch (ParseException incomplete) {
      return Optional.empty();
    }
  }

  private static Dataset<Row> blaming(String flag, Supplier<Dataset<Row>> step) {
    try {
      return step.get();
    } catch (Exception e) {
      // Scala declares no checked exception.
      if (e instanceof AnalysisException mistake) {
        throw new UsageException(flag + ": " + mistake.getSimpleMessage().strip(), e);
      }
      throw e;
    }
  }
}
