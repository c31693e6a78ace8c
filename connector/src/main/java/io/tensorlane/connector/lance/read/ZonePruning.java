package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.index.ZoneMap;
import io.tensorlane.lance.index.ZoneMap.Zone;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.jspecify.annotations.Nullable;

/** Spares the fragments in which a column's zone map shows that no row meets the conditions. */
final class ZonePruning {

  private final Snapshot table;

  private ZonePruning(Snapshot table) {
    this.table = table;
  }

  /** The part of the table in which all the conditions may hold. */
  static Snapshot fragmentsOf(Snapshot table, List<Expression> conditions) {
    List<FragmentSize> fragments = table.fragments().orElse(List.of());
    if (conditions.isEmpty() || fragments.isEmpty()) {
      return table;
    }
    List<IntPredicate> tests = conditions.stream().map(new ZonePruning(table)::mayMeet).toList();
    return table.only(
        fragments.stream()
            .filter(fragment -> tests.stream().allMatch(test -> test.test(fragment.id())))
            .toList());
  }

  /** Whether the column has one, which then serves a join's keys too. */
  static boolean canPrune(Snapshot table, String column) {
    return table.rows() > 0
        && Names.of(table.fields()).contains(column)
        && !ZoneMap.of(table.version(), column).byFragment().isEmpty();
  }

  private IntPredicate mayMeet(Expression condition) {
    List<Expression> operands = ScalaCollections.toList(condition.children());
    if (condition instanceof And) {
      return mayMeet(operands.get(0)).and(mayMeet(operands.get(1)));
    } else if (condition instanceof Or) {
      return mayMeet(operands.get(0)).or(mayMeet(operands.get(1)));
    }
    if (operands.isEmpty()
        || !(operands.get(0) instanceof AttributeReference column)
        || !operands.stream().skip(1).allMatch(Literal.class::isInstance)
        || !canPrune(table, column.name())
        || !column
            .dataType()
            .equals(SparkSchemas.typeOf(table.schema().findField(column.name())))) {
      return fragment -> true;
    }
    List<@Nullable Object> values =
        condition instanceof InSet set
            ? ScalaCollections.view(set.hset().toSeq())
            : operands.stream().skip(1).map(value -> ((Literal) value).value()).toList();
    Map<Integer, List<Zone>> zones = ZoneMap.of(table.version(), column.name()).byFragment();
    java.util.function.Predicate<Zone> test =
        test(condition, values, TypeUtils.getInterpretedOrdering(column.dataType()));
    return fragment -> !zones.containsKey(fragment) || zones.get(fragment).stream().anyMatch(test);
  }

  private static java.util.function.Predicate<Zone> test(
      Expression condition, List<@Nullable Object> given, Comparator<Object> order) {
    TreeSet<Object> values = new TreeSet<>(order);
    given.stream().filter(Objects::nonNull).forEach(values::add);
    // An unknown bound is no bound.
    java.util.function.Predicate<Zone> withValues =
        switch (condition.nodeName()) {
          case "EqualTo", "EqualNullSafe", "In", "InSet" ->
              zone -> {
                Object least =
                    zone.min() == null
                        ? values.stream().findFirst().orElse(null)
                        : values.ceiling(zone.min());
                return least != null
                    && (zone.max() == null || order.compare(least, zone.max()) <= 0);
              };
          case "LessThanOrEqual" ->
              zone -> zone.min() == null || values.ceiling(zone.min()) != null;
          case "GreaterThanOrEqual" ->
              zone -> zone.max() == null || values.floor(zone.max()) != null;
          case "LessThan" -> zone -> zone.min() == null || values.higher(zone.min()) != null;
          case "GreaterThan" -> zone -> zone.max() == null || values.lower(zone.max()) != null;
          case "IsNull" -> zone -> false;
          default -> zone -> true;
        };
    boolean withNulls =
        condition instanceof IsNull
            || (condition instanceof EqualNullSafe && values.isEmpty())
            || !condition.nodeName().matches("Equal.*|In|InSet|(Less|Greater)Than.*|IsNotNull");
    return zone -> (withNulls && zone.hasNulls()) || (zone.hasValues() && withValues.test(zone));
  }
}
