package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.partition.PartitionField;
import io.tensorlane.lance.partition.Partitioning;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.internal.SQLConf;

/** Between Spark's ways to spell partitions and a table's. */
public final class PartitionTerms {
  private PartitionTerms() {}

  public static List<Partitioning.Term> of(Transform[] transforms) {
    return Stream.of(transforms)
        .map(
            given ->
                PartitionField.Transform.parse(given.name())
                    .filter(
                        any ->
                            given.arguments().length == 1
                                && given.references().length == 1
                                && given.references()[0].fieldNames().length == 1)
                    .map(transform -> term(given.references()[0].fieldNames()[0], transform))
                    .orElseThrow(
                        () ->
                            new UsageException(
                                "A Lance table cannot be partitioned by %s. Use whole columns, or their years, months, days or hours."
                                    .formatted(given.describe()))))
        .toList();
  }

  /** Those of {@code partitionBy}, which Spark gives a {@code save()} among its options. */
  static Optional<List<Partitioning.Term>> among(Map<String, String> options) {
    return Optional.ofNullable(options.get(DataSourceUtils.PARTITIONING_COLUMNS_KEY()))
        .map(
            columns ->
                ScalaCollections.toList(DataSourceUtils.decodePartitioningColumns(columns)).stream()
                    .map(
                        column ->
                            term(
                                column.replaceFirst("^`(.*)`$", "$1"),
                                PartitionField.Transform.IDENTITY))
                    .toList())
        .filter(terms -> !terms.isEmpty());
  }

  public static Transform[] inSpark(Partitioning partitioning) {
    return partitioning.fields().stream()
        .map(
            field -> {
              String column = QuotingUtils.quoteIdentifier(field.column());
              return switch (field.transform()) {
                case IDENTITY -> Expressions.identity(column);
                case YEARS -> Expressions.years(column);
                case MONTHS -> Expressions.months(column);
                case DAYS -> Expressions.days(column);
                case HOURS -> Expressions.hours(column);
              };
            })
        .toArray(Transform[]::new);
  }

  /**
   * A day is one of the session that creates the table, so that an overwrite replaces the day that
   * its user sees.
   */
  private static Partitioning.Term term(String column, PartitionField.Transform transform) {
    return new Partitioning.Term(
        column, transform, DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone()));
  }
}
