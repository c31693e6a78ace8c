package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * A Lance scan, and the projections and filters above it that see each row by itself.
 *
 * @param columns what each column of the top is in the scan's columns, where a task can work it out
 * @param hinted whether each filter is among the scan's hints
 */
record ScanChain(
    DataSourceV2ScanRelation relation,
    LanceScan scan,
    Map<ExprId, Expression> columns,
    boolean hinted) {
  /** Each use of a column repeats its expression. */
  private static final int MAX_REPEATED_NODES = 64;

  static Optional<ScanChain> of(LogicalPlan top) {
    if (top instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof LanceScan scan) {
      Map<ExprId, Expression> columns = new HashMap<>();
      List<AttributeReference> output = ScalaCollections.toList(relation.output());
      output.forEach(
          column ->
              columns.put(column.exprId(), Selection.column(column.name(), column.dataType())));
      return Optional.of(new ScanChain(relation, scan, columns, true));
    } else if (top instanceof Project project
        && project.expressions().forall(MergeRowNumbers::ignoresOtherRows)) {
      return of(project.child()).map(chain -> chain.above(project));
    } else if (top instanceof Filter filter && filter.condition().deterministic()) {
      return of(filter.child()).map(chain -> chain.above(filter));
    } else if (top instanceof BaseEvalPython
        && top.expressions().forall(Expression::deterministic)) {
      return of(top.children().head());
    }
    return Optional.empty();
  }

  static Stream<Expression> conjuncts(Expression condition) {
    List<Expression> parts = new ArrayList<>();
    Deque<Expression> pending = new ArrayDeque<>(List.of(condition));
    while (!pending.isEmpty()) {
      Expression next = pending.pop();
      if (next instanceof And both) {
        pending.push(both.right());
        pending.push(both.left());
      } else {
        parts.add(next);
      }
    }
    return parts.stream();
  }

  /** In the scan's columns. Empty if it needs more than those, or would run a user's code twice. */
  Optional<Expression> resolve(Expression expression) {
    return expression.deterministic() && !expression.exists(part -> !isKnown(part))
        ? Optional.of(substitute(expression))
        : Optional.empty();
  }

  /** Empty unless it is one of the scan's columns, as that gives it. */
  Optional<AttributeReference> scannedColumn(Expression expression) {
    return resolve(expression)
        .flatMap(
            value ->
                ScalaCollections.toList(relation.output()).stream()
                    .filter(
                        column -> Selection.column(column.name(), column.dataType()).equals(value))
                    .findAny());
  }

  /** The same plan, which is the chain's top or above it, with another selection. */
  LogicalPlan select(LogicalPlan plan, Selection selection) {
    return replace(plan, CaseClasses.replace(relation, scan, scan.with(selection)));
  }

  /** Puts something in the scan's place. */
  static LogicalPlan replace(LogicalPlan plan, LogicalPlan leaf) {
    return plan instanceof DataSourceV2ScanRelation
        ? leaf
        : plan.mapChildren(child -> replace(child, leaf));
  }

  private boolean isKnown(Expression part) {
    if (part instanceof AttributeReference column) {
      return columns.containsKey(column.exprId());
    }
    return !(part instanceof UserDefinedExpression
        || part instanceof PlanExpression
        || part instanceof DynamicPruning
        || (part instanceof Unevaluable && !(part instanceof SortOrder)));
  }

  private Expression substitute(Expression expression) {
    return expression instanceof AttributeReference column
        ? requireNonNull(columns.get(column.exprId()))
        : expression.mapChildren(this::substitute);
  }

  private ScanChain above(Project project) {
    Map<ExprId, Expression> projected = new HashMap<>();
    for (NamedExpression column : ScalaCollections.toList(project.projectList())) {
      resolve(column instanceof Alias alias ? alias.child() : (Expression) column)
          .filter(value -> nodes(value) <= MAX_REPEATED_NODES)
          .ifPresent(value -> projected.put(column.exprId(), value));
    }
    return new ScanChain(relation, scan, projected, hinted);
  }

  private ScanChain above(Filter filter) {
    List<Expression> hints = scan.selection().hints();
    boolean all =
        conjuncts(filter.condition())
            .allMatch(part -> resolve(part).filter(hints::contains).isPresent());
    return new ScanChain(relation, scan, columns, hinted && all);
  }

  private static int nodes(Expression expression) {
    return 1
        + ScalaCollections.toList(expression.children()).stream().mapToInt(ScanChain::nodes).sum();
  }
}
