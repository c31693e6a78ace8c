package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Spark copies a condition on a column to the columns that equal it. For a {@link TextFunction}
 * that is wrong, since another column may have another tokenizer, or be no Lance table's.
 */
final class InferredMatches {
  private final List<Expression> calls = new ArrayList<>();
  private final List<Expression> others = new ArrayList<>();

  private InferredMatches() {}

  static LogicalPlan remove(LogicalPlan plan) {
    InferredMatches found = new InferredMatches();
    found.collect(plan);
    return found.calls.size() < 2 ? plan : found.withoutCopies(plan);
  }

  private void collect(LogicalPlan plan) {
    ScalaCollections.toList(plan.expressions()).stream()
        .flatMap(ScanChain::conjuncts)
        .forEach(part -> (TextFunction.of(part).isPresent() ? calls : others).add(part));
    ScalaCollections.toList(plan.children()).forEach(this::collect);
  }

  private LogicalPlan withoutCopies(LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(this::withoutCopies);
    if (!(plan instanceof Filter filter)
        || ScanChain.conjuncts(filter.condition()).noneMatch(this::isCopy)) {
      return plan;
    }
    return ScanChain.conjuncts(filter.condition())
        .filter(part -> !isCopy(part))
        .reduce(And::new)
        .<LogicalPlan>map(rest -> new Filter(rest, filter.child()))
        .orElse(filter.child());
  }

  private boolean isCopy(Expression call) {
    return TextFunction.of(call).isPresent()
        && calls.stream()
            .anyMatch(
                other ->
                    TextFunction.of(other).equals(TextFunction.of(call))
                        && likeness(other) > likeness(call)
                        && areOnEqualColumns(call, other));
  }

  /** To the columns that were written, which an alias or a self-join may have given other ids. */
  private static int likeness(Expression call) {
    List<Attribute> written = TextFunction.of(call).orElseThrow().written();
    return IntStream.range(0, written.size())
        .map(
            i ->
                TextFunction.columnsOf(call).get(i) instanceof Attribute column
                    ? (column.exprId().equals(written.get(i).exprId()) ? 2 : 0)
                        + (column.name().equalsIgnoreCase(written.get(i).name()) ? 1 : 0)
                    : 0)
        .sum();
  }

  private boolean areOnEqualColumns(Expression one, Expression other) {
    return IntStream.range(0, TextFunction.columnsOf(one).size())
        .allMatch(
            i ->
                TextFunction.columnsOf(one).get(i) instanceof Attribute own
                    && TextFunction.columnsOf(other).get(i) instanceof Attribute theirs
                    && equalTo(own.exprId()).contains(theirs.exprId()));
  }

  private Set<ExprId> equalTo(ExprId column) {
    Set<ExprId> equal = new HashSet<>(Set.of(column));
    for (int known = 0; known < equal.size(); ) {
      known = equal.size();
      others.stream()
          .map(InferredMatches::linkedBy)
          .filter(pair -> !Collections.disjoint(pair, equal))
          .forEach(equal::addAll);
    }
    return equal;
  }

  private static List<ExprId> linkedBy(Expression expression) {
    if (expression instanceof Alias alias && alias.child() instanceof Attribute source) {
      return List.of(alias.exprId(), source.exprId());
    }
    return (expression instanceof EqualTo || expression instanceof EqualNullSafe)
            && expression.children().head() instanceof Attribute left
            && expression.children().last() instanceof Attribute right
        ? List.of(left.exprId(), right.exprId())
        : List.of();
  }
}
