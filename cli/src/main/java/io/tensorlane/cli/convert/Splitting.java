package io.tensorlane.cli.convert;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.Source;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.UsageException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Decides which rows go to which split: the source's own, or new ones. */
final class Splitting {
  private static final int MAX_SPLITS = 100;

  private final Source source;
  private final Sharding sharding;
  private final Assignment assignment;
  private final Encoding encoding;

  Splitting(Source source, Sharding sharding, Assignment assignment, Encoding encoding) {
    this.source = source;
    this.sharding = sharding;
    this.assignment = assignment;
    this.encoding = encoding;
  }

  /** The chosen rows and columns. Where a column decides the splits, it is the marked one. */
  Dataset<Row> select(Dataset<Row> all, Selection selection) {
    Dataset<Row> rows = selection.where(all);
    Optional<StructField> own = ColumnKeys.splitOf(rows.schema());
    if (!dealsAnew()) {
      return withPlainColumnMarked(
          selection.select(rows, encoding.isTfds() || !source.isOneChosenSplit()));
    }
    Optional<StructField> plain =
        Columns.find(rows.schema(), ColumnKeys.SPLIT)
            .filter(
                column -> source.keepsSplits() && column.dataType().equals(DataTypes.StringType));
    if (own.isPresent() || plain.isPresent()) {
      String column = own.or(() -> plain).orElseThrow().name();
      List<String> names =
          own.isPresent()
              ? namesIn(rows, selection).stream().map(Split::name).toList()
              : valuesOf(rows, column).stream().filter(Objects::nonNull).sorted().toList();
      // A partition or another column of that name counts if it looks like one of splits.
      if (names.size() > 1
          && (own.isPresent()
              || names.stream().anyMatch(name -> name.matches("(?i)train.*|test.*")))) {
        throw new UsageException(
            "%s has the splits %s, whose rows --split would mix. Choose one with --where \"%s = '%s'\", or add --no-splits."
                .formatted(source, names, column, names.get(0)));
      }
    }
    if (own.isPresent()) {
      rows = rows.drop(Columns.named(own.get().name()));
    }
    if (!assignment.isWanted()) {
      return selection.select(rows, false);
    }
    return selection.select(
        assignment.apply(
            rows,
            ColumnKeys.splitColumn("__split", "{}"),
            sharding.splits(),
            sharding.seed().orElse(0)),
        true);
  }

  /** Each folder's rows, with one partition for each shard. A TFDS dataset is one folder. */
  Map<Split, Dataset<Row>> deal(Dataset<Row> rows, Selection selection, StructType loaded) {
    Optional<StructField> column = ColumnKeys.splitOf(rows.schema()).filter(this::decidesFolders);
    Map<Split, Dataset<Row>> parts = new LinkedHashMap<>();
    if (column.isEmpty()) {
      parts.putAll(sharding.apply(rows));
    } else {
      Column split = Columns.named(column.get().name());
      for (Split each : dealsAnew() ? sharding.splits() : namesIn(rows, selection)) {
        Dataset<Row> own = rows.where(split.equalTo(each.name())).drop(split);
        boolean alone = source.isOneChosenSplit() && !dealsAnew() && !encoding.isTfds();
        parts.put(alone ? Split.WHOLE : each, sharding.withoutSplits().apply(own).get(Split.WHOLE));
      }
      if (parts.isEmpty()) {
        parts.put(Split.WHOLE, rows.drop(split));
      }
    }
    if (!encoding.isTfds() || parts.containsKey(Split.WHOLE)) {
      return parts;
    }
    StructField mark = ColumnKeys.splitOf(loaded).orElse(ColumnKeys.splitColumn("", "{}"));
    return Map.of(
        Split.WHOLE,
        parts.entrySet().stream()
            .map(
                part ->
                    part.getValue()
                        .withColumn(
                            ColumnKeys.splitName(part.getValue().schema()),
                            functions.lit(part.getKey().name()),
                            mark.metadata()))
            .reduce(Dataset::union)
            .orElseThrow());
  }

  private boolean dealsAnew() {
    return !sharding.splits().contains(Split.WHOLE);
  }

  /** A Lance table keeps its own splits as a column, and the TFDS writer can take them from one. */
  private boolean decidesFolders(StructField column) {
    if (dealsAnew()) {
      return true;
    }
    return encoding.isTfds()
        ? sharding.isWanted()
        : encoding.format() != DataFormat.LANCE
            && encoding.partitionColumns().stream().noneMatch(column.name()::equalsIgnoreCase);
  }

  /** TFDS takes any column of that name for the splits. */
  private Dataset<Row> withPlainColumnMarked(Dataset<Row> rows) {
    return Columns.find(rows.schema(), ColumnKeys.SPLIT)
        .filter(
            column ->
                encoding.isTfds()
                    && !encoding.options().containsKey("split")
                    && column.dataType().equals(DataTypes.StringType)
                    && ColumnKeys.splitOf(rows.schema()).isEmpty())
        .map(
            column -> rows.withMetadata(column.name(), ColumnKeys.splitColumn("", "{}").metadata()))
        .orElse(rows);
  }

  /** Without a pass over the rows, if the files' names tell and the flags change nothing. */
  private List<Split> namesIn(Dataset<Row> rows, Selection selection) {
    String column = ColumnKeys.splitOf(rows.schema()).orElseThrow().name();
    boolean changed =
        selection.condition().isPresent()
            || selection.lists().stream()
                .anyMatch(list -> StringUtils.containsIgnoreCase(list, column));
    List<String> known = changed ? List.of() : source.splitsOf(rows);
    List<Split> splits =
        (known.isEmpty() ? valuesOf(rows, column) : known)
            .stream().map(Split::named).sorted(Comparator.comparing(Split::name)).toList();
    if (splits.size() > MAX_SPLITS) {
      throw new UnfitDataException(
          "the column '%s' has more than %d splits. Add --no-splits."
              .formatted(column, MAX_SPLITS));
    }
    return splits;
  }

  private static List<String> valuesOf(Dataset<Row> rows, String column) {
    return rows.select(Columns.named(column))
        .distinct()
        .as(Encoders.STRING())
        .takeAsList(MAX_SPLITS + 1);
  }
}
