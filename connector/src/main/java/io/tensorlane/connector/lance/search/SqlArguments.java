package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.format.UsageException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.jspecify.annotations.Nullable;

/**
 * The values of a table function's arguments, which are given by position and then by name. Null is
 * unset.
 */
final class SqlArguments {
  private final String function;
  private final SparkSession spark;
  private final Map<String, Expression> given = new HashMap<>();

  /** The map gives the parameter for each name that an argument may have. */
  SqlArguments(
      SparkSession spark,
      String function,
      List<String> positional,
      Map<String, String> parameters,
      List<Expression> arguments) {
    this.spark = spark;
    this.function = function;
    boolean named = false;
    for (int i = 0; i < arguments.size(); i++) {
      Expression value = arguments.get(i);
      String name;
      if (value instanceof NamedArgumentExpression argument) {
        named = true;
        name = argument.key().toLowerCase(Locale.ROOT);
        value = argument.value();
      } else {
        name = named || i >= positional.size() ? "number " + (i + 1) : positional.get(i);
      }
      if (!parameters.containsKey(name)) {
        throw new UsageException(
            "%s has no place for the argument %s. It takes %s in this order, and by name %s."
                .formatted(function, name, positional, parameters.keySet()));
      } else if (given.put(parameters.get(name), value) != null) {
        throw new UsageException(
            "%s was given %s twice.".formatted(function, parameters.get(name)));
      }
      if (value.containsPattern(TreePattern.CTE())) {
        throw new UsageException(
            "The argument %s of %s cannot read from a WITH clause. Use a subquery or a view."
                .formatted(name, function));
      }
    }
  }

  /** Present if the argument is of the rows on the left of a lateral join. */
  Optional<Expression> outerColumn(String name) {
    return Optional.ofNullable(given.get(name)).filter(SubExprUtils::containsOuter);
  }

  Optional<Object> valueOf(String name) {
    return Optional.ofNullable(given.get(name)).map(value -> evaluate(name, value));
  }

  Optional<String> text(String name) {
    return typed(name, "a string", String.class::isInstance).map(Object::toString);
  }

  Optional<String> textOrWholeNumber(String name) {
    return typed(
            name,
            "a whole number or a string",
            value -> value instanceof String || SearchSettings.Kind.WHOLE.fits(value))
        .map(Object::toString);
  }

  Optional<List<Number>> numbers(String name) {
    return typed(
            name,
            "an array of numbers without nulls",
            value ->
                value instanceof List<?> list && list.stream().allMatch(Number.class::isInstance))
        .map(value -> ((List<?>) value).stream().map(Number.class::cast).toList());
  }

  UsageException missing(String name) {
    return new UsageException(
        "%s needs the argument %s, which cannot be null.".formatted(function, name));
  }

  private Optional<Object> typed(
      String name, String kind, java.util.function.Predicate<Object> fits) {
    Object value = valueOf(name).orElse(null);
    if (value != null && !fits.test(value)) {
      throw new UsageException("The argument %s of %s must be %s.".formatted(name, function, kind));
    }
    return Optional.ofNullable(value);
  }

  /** Anything but a constant, such as a subquery, takes a job. */
  private @Nullable Object evaluate(String name, Expression expression) {
    if (SubExprUtils.containsOuter(expression)) {
      throw new UsageException(
          "The argument %s of %s cannot be a column. Only the query_vector of vector_search can."
              .formatted(name, function));
    }
    Object value =
        expression.foldable()
            ? CatalystTypeConverters.convertToScala(
                expression.eval(InternalRow.empty()), expression.dataType())
            : SessionFunctions.valueOf(spark, expression);
    return value instanceof scala.collection.Seq<?> array ? ScalaCollections.view(array) : value;
  }
}
