package io.tensorlane.connector.interop;

import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * Brings functions into a session's plans. The way from an expression to a {@link Column} differs
 * between Spark's lines, whereas its registry does not.
 */
public final class SessionFunctions {
  private static final String SOURCE = "java_udf";

  private SessionFunctions() {}

  /** Leaves another function of that name in place. */
  public static void addTableFunction(
      SparkSession spark, String name, Function<List<Expression>, LogicalPlan> plan) {
    TableFunctionRegistry registry = spark.sessionState().tableFunctionRegistry();
    if (ScalaCollections.toList(registry.listFunction()).stream()
        .noneMatch(known -> known.funcName().equals(name))) {
      registry.createOrReplaceTempFunction(
          name, arguments -> plan.apply(ScalaCollections.toList(arguments)), SOURCE);
    }
  }

  /** Leaves another function of that name in place. */
  public static void addFunction(
      SparkSession spark, String name, Function<List<Expression>, Expression> call) {
    FunctionRegistry registry = spark.sessionState().functionRegistry();
    if (ScalaCollections.toList(registry.listFunction()).stream()
        .noneMatch(known -> known.funcName().equals(name))) {
      registry.createOrReplaceTempFunction(
          name, arguments -> call.apply(ScalaCollections.toList(arguments)), SOURCE);
    }
  }

  /**
   * Builds a DataFrame around a call of the function, which unlike a UDF takes and gives Spark's
   * internal values.
   */
  public static Dataset<Row> calling(
      SparkSession spark,
      ScalarFunction<?> function,
      List<Column> operands,
      Function<Column, Dataset<Row>> use) {
    return calling(
        spark,
        arguments -> new ApplyFunctionExpression(function, ScalaCollections.toSeq(arguments)),
        operands,
        use);
  }

  /** The same for any expression of the operands. */
  public static Dataset<Row> calling(
      SparkSession spark,
      Function<List<Expression>, Expression> call,
      List<Column> operands,
      Function<Column, Dataset<Row>> use) {
    return whileRegistered(
        spark, call, name -> use.apply(functions.call_udf(name, operands.toArray(Column[]::new))));
  }

  /** Runs a job for the value of a resolved expression that reads no column. */
  public static @Nullable Object valueOf(SparkSession spark, Expression expression) {
    return whileRegistered(
            spark,
            arguments -> expression,
            name -> spark.range(0, 1, 1, 1).select(functions.call_udf(name)))
        .first()
        .get(0);
  }

  private static Dataset<Row> whileRegistered(
      SparkSession spark,
      Function<List<Expression>, Expression> call,
      Function<String, Dataset<Row>> use) {
    String name = "tensorlane_" + UUID.randomUUID().toString().replace('-', '_');
    spark
        .sessionState()
        .functionRegistry()
        .createOrReplaceTempFunction(
            name, arguments -> call.apply(ScalaCollections.toList(arguments)), SOURCE);
    try {
      Dataset<Row> rows = use.apply(name);
      rows.queryExecution().assertAnalyzed();
      return rows;
    } finally {
      spark.sessionState().catalog().dropTempFunction(name, true);
    }
  }
}
