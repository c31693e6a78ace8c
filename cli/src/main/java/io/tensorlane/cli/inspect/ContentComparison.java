package io.tensorlane.cli.inspect;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.SafeNames;
import io.tensorlane.cli.source.Source;
import io.tensorlane.cli.terminal.Console;
import io.tensorlane.cli.terminal.Text;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Compares the contents of two datasets, in any order of their rows and columns. */
public final class ContentComparison {
  private record Side(Source source, long rows, long rowSum, Map<String, Long> columnSums) {}

  private ContentComparison() {}

  /** Prints the outcome, and gives true if they are the same. */
  public static boolean run(Source one, Source other, Console console) throws IOException {
    try {
      return compare(one, other, console);
    } catch (Exception e) {
      // Spark's checked exception is not declared.
      if (!(e.getCause() instanceof UnfitDataException misfit)) {
        throw e;
      }
      console.println("%s and %s differ in a column's type.".formatted(one, other));
      console.println(String.valueOf(misfit.getMessage()));
      return false;
    }
  }

  private static boolean compare(Source one, Source other, Console console) throws IOException {
    ValueHash hash =
        new ValueHash(one.format() == DataFormat.TFRECORD || other.format() == DataFormat.TFRECORD);
    Optional<Dataset<Row>> oneRows = loadUnlessBlank(one);
    Optional<Dataset<Row>> otherRows = loadUnlessBlank(other);
    Dataset<Row> oneTyped = typedLike(one, oneRows, other, otherRows);
    Dataset<Row> otherTyped = typedLike(other, otherRows, one, oneRows);
    Side left = side(one, withSplitsLike(oneTyped, otherTyped), hash);
    Side right = side(other, withSplitsLike(otherTyped, oneTyped), hash);
    if (left.rows() == right.rows() && left.rowSum() == right.rowSum()) {
      console.println(
          "%s and %s hold the same %s.".formatted(one, other, Text.count(left.rows(), "row")));
      return true;
    }
    console.println("%s and %s differ.".formatted(one, other));
    differences(left, right).forEach(console::println);
    return false;
  }

  /** Splits count only if both have them. */
  private static Dataset<Row> withSplitsLike(Dataset<Row> rows, Dataset<Row> other) {
    return ColumnKeys.splitOf(rows.schema())
        .filter(split -> Columns.find(other.schema(), split.name()).isEmpty())
        .map(split -> rows.drop(Columns.named(split.name())))
        .orElse(rows);
  }

  /** TFRecord files without records have no schema. */
  private static Optional<Dataset<Row>> loadUnlessBlank(Source source) throws IOException {
    return source.format() == DataFormat.TFRECORD && source.bytes() == 0
        ? Optional.empty()
        : Optional.of(source.load());
  }

  /**
   * TFRecord without a stored schema has no types and no structs, so it is read with those of the
   * other side.
   */
  private static Dataset<Row> typedLike(
      Source source, Optional<Dataset<Row>> loaded, Source other, Optional<Dataset<Row>> otherRows)
      throws IOException {
    if (loaded.isEmpty()) {
      return source.spark().emptyDataFrame();
    } else if (!source.isUntypedTfRecord()
        || source.holdsRawRecords()
        || otherRows.isEmpty()
        || other.isUntypedTfRecord()) {
      return loaded.get();
    }
    List<StructField> columns = new ArrayList<>();
    Stream.of(SafeNames.original(otherRows.get().schema()).fields())
        .filter(
            column ->
                RecordLayout.canHold(column.dataType())
                    && !column.metadata().contains(ColumnKeys.SPLITS))
        .forEach(columns::add);
    Set<String> covered = new HashSet<>();
    columns.forEach(column -> covered.add(column.name()));
    RecordLayout layout =
        new RecordLayout(DataTypes.createStructType(columns), NameMatching.of(true));
    Stream.of(layout, layout.inExamples())
        .flatMap(each -> each.root().leaves().stream())
        .forEach(feature -> covered.add(feature.name()));
    Stream.of(loaded.get().schema().fields())
        .filter(feature -> !covered.contains(feature.name()))
        .forEach(columns::add);
    return source.withSchema(DataTypes.createStructType(columns)).load();
  }

  private static Side side(Source source, Dataset<Row> rows, ValueHash hash) {
    Fingerprint sums = Fingerprint.of(rows, hash);
    Map<String, Long> columnSums = new TreeMap<>();
    String[] names = SafeNames.original(rows.schema()).fieldNames();
    for (int i = 0; i < names.length; i++) {
      // A column of nulls is as good as none.
      if (sums.columnSums[i] != ValueHash.NULL) {
        columnSums.put(names[i], sums.columnSums[i]);
      }
    }
    return new Side(source, sums.rows, sums.rowSum, columnSums);
  }

  private static List<String> differences(Side left, Side right) {
    if (left.rows() != right.rows()) {
      return Stream.of(left, right)
          .map(side -> "%s has %s.".formatted(side.source(), Text.count(side.rows(), "row")))
          .toList();
    }
    List<String> lines = new ArrayList<>();
    Set<String> names = new TreeSet<>(left.columnSums().keySet());
    names.addAll(right.columnSums().keySet());
    for (String name : names) {
      Long leftSum = left.columnSums().get(name);
      Long rightSum = right.columnSums().get(name);
      if (leftSum == null || rightSum == null) {
        lines.add(
            "Column '%s' has values only in %s."
                .formatted(name, (leftSum == null ? right : left).source()));
      } else if (!leftSum.equals(rightSum)) {
        lines.add("Column '%s' has other values.".formatted(name));
      }
    }
    return lines.isEmpty()
        ? List.of("Each column has the same values, but they make up other rows.")
        : lines;
  }
}
