package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.index.ZoneMap;
import io.tensorlane.lance.index.ZoneMap.Zone;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Spares the fragments in which the bounds of a column's values show that no row meets the
 * conditions.
 */
final class ZonePruning {
  private final Snapshot table;
  private final Function<String, Map<Integer, List<Zone>>> zonesOf;

  /** The function gives a column's zones, for the fragments whose zones are known. */
  ZonePruning(Snapshot table, Function<String, Map<Integer, List<Zone>>> zonesOf) {
    this.table = table;
    this.zonesOf = zonesOf;
  }

  /** The part of the table in which all the conditions may hold, going by its zone maps. */
  static Snapshot fragmentsOf(Snapshot table, List<Expression> conditions) {
    return where(
        table, conditions, new ZonePruning(table, column -> zoneMap(table, column))::mayMeet);
  }

  static Snapshot where(
      Snapshot table, List<Expression> conditions, Function<Expression, IntPredicate> mayMeet) {
    List<FragmentSize> fragments = table.fragments().orElse(List.of());
    if (conditions.isEmpty() || fragments.isEmpty()) {
      return table;
    }
    List<IntPredicate> tests = conditions.stream().map(mayMeet).toList();
    return table.only(
        fragments.stream()
            .filter(fragment -> tests.stream().allMatch(test -> test.test(fragment.id())))
            .toList());
  }

  /** Whether the column has a zone map or partitions, which then serve a join's keys too. */
  static boolean canPrune(Snapshot table, String column) {
    return Partitioning.of(table.fields()).has(column) || !zoneMap(table, column).isEmpty();
  }

  private static Map<Integer, List<Zone>> zoneMap(Snapshot table, String column) {
    return table.rows() > 0 && Names.of(table.fields()).contains(column)
        ? ZoneMap.of(table.version(), column).byFragment()
        : Map.of();
  }

  IntPredicate mayMeet(Expression condition) {
    List<Expression> operands = ScalaCollections.toList(condition.children());
    if (condition instanceof And) {
      return mayMeet(operands.get(0)).and(mayMeet(operands.get(1)));
    } else if (condition instanceof Or) {
      return mayMeet(operands.get(0)).or(mayMeet(operands.get(1)));
    } else if (operands.isEmpty()
        || !operands.stream().skip(1).allMatch(Literal.class::isInstance)) {
      return fragment -> true;
    }
    Expression operand = operands.get(0);
    Map<Integer, List<Zone>> zones = zonesOf(operand);
    if (zones.isEmpty()) {
      return fragment -> true;
    }
    List<@Nullable Object> values =
        condition instanceof InSet set
            ? ScalaCollections.view(set.hset().toSeq())
            : operands.stream().skip(1).map(value -> ((Literal) value).value()).toList();
    java.util.function.Predicate<Zone> test =
        test(condition, values, TypeUtils.getInterpretedOrdering(operand.dataType()));
    return fragment -> !zones.containsKey(fragment) || zones.get(fragment).stream().anyMatch(test);
  }

  /** Those of a column as it is stored, or of the dates of such timestamps. */
  private Map<Integer, List<Zone>> zonesOf(Expression operand) {
    if (operand instanceof Cast cast
        && cast.dataType() instanceof DateType
        && (cast.child().dataType() instanceof TimestampType
            || cast.child().dataType() instanceof TimestampNTZType)) {
      ZoneId zone =
          cast.child().dataType() instanceof TimestampType ? cast.zoneId() : ZoneOffset.UTC;
      Map<Integer, List<Zone>> dates = new HashMap<>();
      zonesOf(cast.child())
          .forEach(
              (fragment, times) ->
                  dates.put(fragment, times.stream().map(time -> datesOf(time, zone)).toList()));
      return dates;
    }
    Map<Integer, List<Zone>> zones =
        operand instanceof AttributeReference column ? zonesOf.apply(column.name()) : Map.of();
    return !zones.isEmpty() && isAsStored(table, (AttributeReference) operand) ? zones : Map.of();
  }

  static boolean isAsStored(Snapshot table, Attribute column) {
    return column.dataType().equals(Partitioning.typeOf(table.schema().findField(column.name())));
  }

  private static Zone datesOf(Zone times, ZoneId zone) {
    if (!(times.min() instanceof Long first && times.max() instanceof Long last)) {
      return new Zone(null, null, times.hasNulls(), times.hasValues());
    }
    // Where clocks go back across midnight, a later time has an earlier date.
    ZoneOffsetTransition next =
        zone.getRules().nextTransition(DateTimeUtils.microsToInstant(first));
    int margin =
        next != null && !next.getInstant().isAfter(DateTimeUtils.microsToInstant(last)) ? 1 : 0;
    return new Zone(
        DateTimeUtils.microsToDays(first, zone) - margin,
        DateTimeUtils.microsToDays(last, zone) + margin,
        times.hasNulls(),
        times.hasValues());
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
