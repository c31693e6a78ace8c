package io.tensorlane.connector.lance.filter;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.lance.workaround.DeepFilters;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns the predicates that Spark hands to a source back into expressions that it can evaluate. */
public final class PredicateBinder {
  /** As in Spark's own optimizer. */
  private static final int MAX_LISTED_VALUES = 10;

  private PredicateBinder() {}

  /** Empty unless it compares whole columns with constants. The function gives each column. */
  public static Optional<Expression> bind(
      org.apache.spark.sql.connector.expressions.Expression part,
      Function<String, Expression> columns) {
    if (part instanceof NamedReference column && column.fieldNames().length == 1) {
      return Optional.of(columns.apply(column.fieldNames()[0]));
    } else if (part instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal) {
      return Optional.of(new Literal(literal.value(), literal.dataType()));
    } else if (part instanceof Predicate predicate) {
      var operands =
          predicate.name().matches("AND|OR")
              ? FilterTranslator.links(predicate)
              : List.of(predicate.children());
      List<Expression> bound =
          operands.stream().flatMap(operand -> bind(operand, columns).stream()).toList();
      return Optional.ofNullable(
          bound.size() < operands.size() ? null : of(predicate.name(), bound));
    }
    return Optional.empty();
  }

  private static @Nullable Expression of(String operator, List<Expression> of) {
    return switch (operator) {
      case "BOOLEAN_EXPRESSION" -> of.get(0);
      case "NOT" -> new Not(of.get(0));
      case "AND" -> DeepFilters.join(of, And::new);
      case "OR" -> DeepFilters.join(of, Or::new);
      case "IS_NULL" -> new IsNull(of.get(0));
      case "IS_NOT_NULL" -> new IsNotNull(of.get(0));
      case "IN" -> among(of.get(0), of.subList(1, of.size()));
      case "STARTS_WITH" -> new StartsWith(of.get(0), of.get(1));
      case "ENDS_WITH" -> new EndsWith(of.get(0), of.get(1));
      case "CONTAINS" -> new Contains(of.get(0), of.get(1));
      case "<=>" -> new EqualNullSafe(of.get(0), of.get(1));
      case "=" -> new EqualTo(of.get(0), of.get(1));
      case "<>" -> new Not(new EqualTo(of.get(0), of.get(1)));
      case "<" -> new LessThan(of.get(0), of.get(1));
      case "<=" -> new LessThanOrEqual(of.get(0), of.get(1));
      case ">" -> new GreaterThan(of.get(0), of.get(1));
      case ">=" -> new GreaterThanOrEqual(of.get(0), of.get(1));
      default -> null;
    };
  }

  private static Expression among(Expression value, List<Expression> list) {
    return list.size() > MAX_LISTED_VALUES && list.stream().allMatch(Literal.class::isInstance)
        ? new InSet(
            value,
            ScalaCollections.toSeq(list.stream().map(item -> ((Literal) item).value()).toList())
                .toSet())
        : new In(value, ScalaCollections.toSeq(list));
  }
}
