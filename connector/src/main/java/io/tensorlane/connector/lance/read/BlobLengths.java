package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.OctetLength;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.StructType;

/**
 * Has a scan give the lengths of blobs in their place, where a query asks for no more than that.
 */
final class BlobLengths extends Rule<LogicalPlan> {
  /** These use no column that their expressions do not name, and pass the others on. */
  private static final Set<String> TRANSPARENT =
      Set.of("Project", "Filter", "Sort", "Join", "LocalLimit", "GlobalLimit", "Sample", "Window");

  @Override
  public LogicalPlan apply(LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(this::apply);
    if (plan instanceof Project || plan instanceof Aggregate) {
      for (Attribute blob : blobsBeneath(plan).toList()) {
        plan =
            !plan.outputSet().contains(blob) && onlyMeasures(plan, blob)
                ? measured(plan, blob)
                : plan;
      }
    }
    return plan;
  }

  /** Whether it uses these columns only for their lengths, or to see whether they are null. */
  static boolean onlyMeasures(Expression expression, java.util.function.Predicate<Attribute> blob) {
    boolean measures =
        isLength(expression)
            || expression instanceof IsNull
            || expression instanceof IsNotNull
            || expression instanceof Count;
    if (expression instanceof AggregateExpression aggregate && aggregate.isDistinct()) {
      return aggregate.aggregateFunction().children().forall(key -> onlyMeasures(key, blob))
          && aggregate.filter().forall(condition -> onlyMeasures(condition, blob));
    }
    return expression instanceof Attribute column
        ? !(blob.test(column) && column.dataType() instanceof BinaryType)
        : expression
            .children()
            .forall(child -> (measures && child instanceof Attribute) || onlyMeasures(child, blob));
  }

  /** The length of what is a length already. */
  static Expression withoutMeasuring(Expression expression) {
    return isLength(expression) && expression.children().head().dataType() instanceof IntegerType
        ? expression.children().head()
        : expression;
  }

  private static boolean isLength(Expression expression) {
    return expression instanceof Length || expression instanceof OctetLength;
  }

  private static Stream<Attribute> blobsBeneath(LogicalPlan plan) {
    return ScalaCollections.toList(plan.children()).stream()
        .flatMap(
            child -> {
              if (child instanceof DataSourceV2ScanRelation relation
                  && relation.scan() instanceof LanceScan scan) {
                return ScalaCollections.toList(child.output()).stream()
                    .filter(column -> scan.readers().projection().blobs().contains(column.name()))
                    .filter(column -> column.dataType() instanceof BinaryType);
              }
              return TRANSPARENT.contains(child.nodeName()) ? blobsBeneath(child) : Stream.empty();
            });
  }

  private static boolean onlyMeasures(LogicalPlan plan, Attribute blob) {
    return plan.children().isEmpty()
        || (plan.expressions()
                .forall(
                    expression ->
                        (plan instanceof Project && expression instanceof Attribute)
                            || onlyMeasures(
                                expression, column -> column.exprId().equals(blob.exprId())))
            && plan.children().forall(child -> onlyMeasures(child, blob)));
  }

  private static LogicalPlan measured(LogicalPlan plan, Attribute blob) {
    if (plan instanceof DataSourceV2ScanRelation relation && plan.outputSet().contains(blob)) {
      LanceScan scan = (LanceScan) relation.scan();
      List<Attribute> output =
          ScalaCollections.toList(plan.output()).stream()
              .map(column -> (Attribute) measured(column, blob))
              .toList();
      StructType columns = DataTypeUtils.fromAttributes(ScalaCollections.toSeq(output));
      return CaseClasses.replace(
          CaseClasses.replace(
              relation, scan, scan.with(Projection.of(columns, scan.snapshot().fields()))),
          relation.output(),
          ScalaCollections.toSeq(output));
    }
    return plan.mapChildren(child -> measured(child, blob))
        .mapExpressions(expression -> measured(expression, blob));
  }

  private static Expression measured(Expression expression, Attribute blob) {
    return expression instanceof Attribute column && column.exprId().equals(blob.exprId())
        ? column.withDataType(DataTypes.IntegerType)
        : withoutMeasuring(expression.mapChildren(child -> measured(child, blob)));
  }
}
