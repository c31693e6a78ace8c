package io.tensorlane.connector.lance.filter;

import io.tensorlane.lance.filter.Comparison;
import io.tensorlane.lance.filter.Condition;
import io.tensorlane.lance.filter.FilterColumn;
import io.tensorlane.lance.filter.Literals;
import io.tensorlane.lance.workaround.DeepFilters;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.unsafe.types.UTF8String;

/** Translates predicates, with every NOT moved down to a single column. */
public final class FilterTranslator {
  private final List<Field> columns;

  public FilterTranslator(List<Field> columns) {
    this.columns = columns;
  }

  /** Empty if Spark alone must apply it. */
  public Optional<Condition> translate(Predicate predicate) {
    return translate(predicate, true).filter(DeepFilters::isShallow);
  }

  /** The condition that holds where the expression has the wanted value, which is never null. */
  private Optional<Condition> translate(Expression expression, boolean wanted) {
    if (!(expression instanceof Predicate predicate)) {
      return Optional.empty();
    }
    List<Expression> operands = List.of(predicate.children());
    return switch (predicate.name()) {
      case "NOT" -> translate(operands.get(0), !wanted);
      case "AND" -> combine(predicate, wanted, wanted);
      case "OR" -> combine(predicate, wanted, !wanted);
      case "IS_NULL" -> column(operands.get(0)).map(column -> column.isNull(wanted));
      case "IS_NOT_NULL" -> column(operands.get(0)).map(column -> column.isNull(!wanted));
      case "IN" ->
          column(operands.get(0))
              .flatMap(column -> among(column, operands.subList(1, operands.size()), wanted));
      case "STARTS_WITH", "ENDS_WITH", "CONTAINS" ->
          column(operands.get(0))
              .flatMap(column -> match(predicate.name(), column, operands.get(1), wanted));
      case "<=>" -> equalOrBothNull(operands, wanted);
      default ->
          Comparison.parse(predicate.name())
              .flatMap(comparison -> compare(wanted ? comparison : comparison.negated(), operands));
    };
  }

  private Optional<Condition> combine(Predicate chain, boolean wanted, boolean needsAll) {
    List<Expression> links = links(chain);
    List<Condition> known =
        links.stream().flatMap(link -> translate(link, wanted).stream()).toList();
    if (known.size() == links.size()) {
      return Optional.of(needsAll ? Condition.all(known) : Condition.any(known));
    }
    return needsAll && !known.isEmpty()
        ? Optional.of(Condition.all(known).inexact())
        : Optional.empty();
  }

  /** The operands of a run of the same operator, however long. */
  static List<Expression> links(Predicate chain) {
    List<Expression> links = new ArrayList<>();
    Deque<Expression> pending = new ArrayDeque<>(List.of(chain));
    while (!pending.isEmpty()) {
      Expression next = pending.pop();
      if (next instanceof Predicate link && link.name().equals(chain.name())) {
        pending.push(link.children()[1]);
        pending.push(link.children()[0]);
      } else {
        links.add(next);
      }
    }
    return links;
  }

  private Optional<Condition> compare(Comparison comparison, List<Expression> operands) {
    if (operands.get(0) instanceof Literal<?> && operands.get(1) instanceof NamedReference) {
      return compare(comparison.mirrored(), List.of(operands.get(1), operands.get(0)));
    }
    return column(operands.get(0))
        .flatMap(
            column ->
                value(column, operands.get(1)).flatMap(value -> column.compare(comparison, value)));
  }

  /** Spark has already turned a comparison with null into a test for null. */
  private Optional<Condition> equalOrBothNull(List<Expression> operands, boolean wanted) {
    if (wanted) {
      return compare(Comparison.EQUAL, operands);
    }
    Optional<FilterColumn> column = column(operands.get(0)).or(() -> column(operands.get(1)));
    return compare(Comparison.UNEQUAL, operands)
        .map(unequal -> unequal.or(column.orElseThrow().isNull(true)));
  }

  private static Optional<Condition> among(
      FilterColumn column, List<Expression> list, boolean wanted) {
    List<Object> values = list.stream().flatMap(item -> value(column, item).stream()).toList();
    return values.isEmpty() || values.size() < list.size()
        ? Optional.empty()
        : column.isAmong(values, wanted);
  }

  private static Optional<Condition> match(
      String kind, FilterColumn column, Expression operand, boolean wanted) {
    return value(column, operand)
        .flatMap(value -> value instanceof UTF8String text ? Literals.text(text) : Optional.empty())
        .flatMap(
            text ->
                switch (kind) {
                  case "STARTS_WITH" -> column.startsWith(text, wanted);
                  case "ENDS_WITH" -> Optional.of(column.endsWith(text, wanted));
                  default -> Optional.of(column.contains(text, wanted));
                });
  }

  private Optional<FilterColumn> column(Expression operand) {
    return operand instanceof NamedReference reference
        ? FilterColumn.find(columns, reference.fieldNames())
        : Optional.empty();
  }

  /**
   * Empty for null, and for any type but the stored one, such as a wider one that the user
   * declared.
   */
  private static Optional<Object> value(FilterColumn column, Expression operand) {
    return operand instanceof Literal<?> literal && literal.dataType().equals(column.type())
        ? Optional.ofNullable(literal.value())
        : Optional.empty();
  }
}
