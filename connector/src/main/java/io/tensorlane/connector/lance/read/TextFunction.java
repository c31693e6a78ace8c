package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.scan.TextMatch;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A condition such as {@code lance_match} in a plan. Its arguments are the columns. It has no value
 * of its own: {@link TextConditions} hands it to the scan.
 *
 * @param written the columns that the user gave it
 */
public record TextFunction(
    String name, String text, TextMatch.Mode mode, float boost, List<Attribute> written)
    implements ScalarFunction<Boolean> {

  /** The wrapper keeps it from Spark's pushdown, in which 3.5 fails on a condition of this kind. */
  public static Expression call(
      String name, String text, TextMatch.Mode mode, float boost, List<Expression> columns) {
    if (!columns.stream().allMatch(Attribute.class::isInstance)) {
      throw misplaced(name);
    }
    List<Attribute> written = columns.stream().map(Attribute.class::cast).toList();
    return new KnownNotNull(
        new ApplyFunctionExpression(
            new TextFunction(name, text, mode, boost, written), ScalaCollections.toSeq(columns)));
  }

  /** Empty unless the expression is a call of one. */
  static Optional<TextFunction> of(Expression call) {
    return call instanceof KnownNotNull wrapper
            && wrapper.child() instanceof ApplyFunctionExpression applied
            && applied.function() instanceof TextFunction function
        ? Optional.of(function)
        : Optional.empty();
  }

  /** As Spark has rewritten them since. */
  static List<Expression> columnsOf(Expression call) {
    return ScalaCollections.toList(call.children().head().children());
  }

  @Override
  public Boolean produceResult(InternalRow columns) {
    throw misplaced();
  }

  @Override
  public DataType[] inputTypes() {
    return written.stream().map(column -> DataTypes.StringType).toArray(DataType[]::new);
  }

  @Override
  public DataType resultType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean isResultNullable() {
    return false;
  }

  @Override
  public String canonicalName() {
    return "tensorlane." + name;
  }

  UsageException misplaced() {
    return misplaced(name);
  }

  private static UsageException misplaced(String name) {
    return new UsageException(
        "%s can only stand in the WHERE clause of a Lance table, on its text columns, and not under OR or NOT. Filter before a limit, a union or an aggregate, or use the function search."
            .formatted(name));
  }
}
