package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.filter.PredicateBinder;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Runtime filters: the keys that the other side of a join turns out to have. */
final class JoinKeys {
  /** Each task carries them. A longer list is ignored, and may be cut short. */
  static final int MAX_KEYS = 10_000;

  private JoinKeys() {}

  static NamedReference[] attributes(StructType columns) {
    return Stream.of(columns.fields())
        .filter(column -> canBeKey(column.dataType()))
        .map(column -> Expressions.column(QuotingUtils.quoteIdentifier(column.name())))
        .toArray(NamedReference[]::new);
  }

  /** A join takes 0.0 and -0.0 for equal, and a set does not. */
  static boolean canBeKey(DataType type) {
    return type instanceof AtomicType
        && !(type instanceof FloatType || type instanceof DoubleType)
        && (!(type instanceof StringType) || type.equals(DataTypes.StringType));
  }

  /** Leaving a predicate out is safe: the join still applies it. */
  static LanceReaderFactory narrow(
      LanceReaderFactory scan, Predicate[] predicates, Snapshot table) {
    StructType columns = scan.projection().columns();
    List<Predicate> lists =
        Stream.of(predicates)
            .filter(list -> list.name().equals("IN") && list.children().length <= 1 + MAX_KEYS)
            .toList();
    PushedFilter pushed =
        PushedFilter.of(lists, DeclaredSchema.unchangedColumns(columns, table.fields()));
    List<Expression> hints =
        pushed.left().stream()
            .flatMap(
                list ->
                    PredicateBinder.bind(
                        list, name -> Selection.column(name, columns.apply(name).dataType()))
                        .stream())
            .toList();
    return scan.with(scan.spec().withFilter(scan.spec().filter().and(pushed.filter())))
        .with(scan.selection().withFilter(pushed.conditions()).withHints(hints));
  }
}
