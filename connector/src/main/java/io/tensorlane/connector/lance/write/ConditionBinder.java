package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.filter.PredicateBinder;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.arrow.Names;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Binds the condition of an overwrite to the columns of the new rows. */
public final class ConditionBinder {
  private ConditionBinder() {}

  /** For the filter that Spark hands to a table. */
  public static RowCondition of(Predicate[] filter, StructType columns) {
    return new RowCondition(
        Stream.of(filter)
            .map(
                part ->
                    PredicateBinder.bind(
                            part,
                            name ->
                                new BoundReference(
                                    columns.fieldIndex(name), columns.apply(name).dataType(), true))
                        .orElseThrow(() -> RowCondition.unusable(part)))
            .reduce(And::new)
            .orElseThrow(),
        Stream.of(filter).map(Predicate::toString).collect(Collectors.joining(" AND ")));
  }

  /** For a condition in Spark's SQL. A column of the table that the rows lack is null. */
  public static RowCondition of(
      SparkSession spark, String sql, StructType given, StructType table) {
    Dataset<Row> rows =
        spark.createDataFrame(
            JavaSparkContext.fromSparkContext(spark.sparkContext()).<Row>emptyRDD(), given);
    boolean caseSensitive = spark.sessionState().conf().caseSensitiveAnalysis();
    for (StructField column : table.fields()) {
      if (Names.indexOf(List.of(given.fieldNames()), column.name(), caseSensitive) < 0) {
        rows = rows.withColumn(column.name(), functions.lit(null).cast(column.dataType()));
      }
    }
    LogicalPlan plan =
        spark
            .sessionState()
            .optimizer()
            .execute(
                rows.select(functions.expr(sql).cast(DataTypes.BooleanType))
                    .queryExecution()
                    .analyzed());
    return new RowCondition(bound(plan.output().head(), plan, sql), sql);
  }

  /** Puts in what the projections of a plan compute, down to the rows' own columns. */
  private static Expression bound(Expression part, LogicalPlan plan, String sql) {
    if (!part.deterministic()
        || part instanceof SubqueryExpression
        || !(plan instanceof Project || plan instanceof LogicalRDD)) {
      throw Option.invalid(
          LanceOptions.REPLACE_WHERE.key(),
          sql,
          "Use a condition on the row's own columns, without subqueries, Python functions or random values.");
    } else if (!(part instanceof Attribute column)) {
      return part.mapChildren(child -> bound(child, plan, sql));
    } else {
      int index =
          ScalaCollections.toList(plan.output()).stream()
              .map(Attribute::exprId)
              .toList()
              .indexOf(column.exprId());
      if (plan instanceof Project project) {
        Expression source = (Expression) project.projectList().apply(index);
        return bound(source instanceof Alias alias ? alias.child() : source, project.child(), sql);
      }
      return new BoundReference(index, column.dataType(), true);
    }
  }
}
