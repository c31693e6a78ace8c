package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.Plans;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.TextMatch;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Option;

/** Turns the calls of a {@link TextFunction} in a filter into the search of the scan beneath. */
final class TextConditions extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return handOver(InferredMatches.remove(plan));
  }

  private static LogicalPlan handOver(LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(TextConditions::handOver);
    LogicalPlan searched = plan instanceof Filter filter ? searched(filter) : plan;
    // A DELETE or an UPDATE keeps a copy of its condition, which nothing evaluates.
    if (!(searched instanceof RowLevelWrite)) {
      ScalaCollections.toList(searched.expressions()).forEach(TextConditions::requireNoCall);
    }
    return searched;
  }

  private static void requireNoCall(Expression expression) {
    Option<Expression> call = expression.find(part -> TextFunction.of(part).isPresent());
    if (call.isDefined()) {
      throw TextFunction.of(call.get()).orElseThrow().misplaced();
    }
  }

  private static LogicalPlan searched(Filter filter) {
    Map<Boolean, List<Expression>> byKind =
        ScanChain.conjuncts(filter.condition())
            .collect(Collectors.partitioningBy(part -> TextFunction.of(part).isPresent()));
    List<Expression> calls = requireNonNull(byKind.get(true));
    ScanChain chain =
        calls.isEmpty()
            ? null
            : ScanChain.of(filter.child()).filter(each -> each.scan().canDropRows()).orElse(null);
    if (chain == null) {
      // Cached rows have no index.
      return calls.isEmpty()
          ? filter
          : Plans.uncached(SparkSession.active(), filter).orElse(filter);
    }
    List<List<TextMatch>> conditions = new ArrayList<>();
    if (chain.scan().spec().query() instanceof Query.Text earlier) {
      conditions.addAll(earlier.conditions());
    }
    calls.forEach(call -> conditions.add(matchesOf(call, chain)));
    LogicalPlan rows =
        ScanChain.replace(
            filter.child(),
            CaseClasses.replace(
                chain.relation(), chain.scan(), chain.scan().with(new Query.Text(conditions))));
    return requireNonNull(byKind.get(false)).stream()
        .reduce(And::new)
        .<LogicalPlan>map(others -> new Filter(others, rows))
        .orElse(rows);
  }

  private static List<TextMatch> matchesOf(Expression call, ScanChain chain) {
    TextFunction function = TextFunction.of(call).orElseThrow();
    Snapshot table = chain.scan().snapshot();
    List<TextMatch> matches = new ArrayList<>();
    for (Expression argument : TextFunction.columnsOf(call)) {
      String name = chain.scannedColumn(argument).orElseThrow(function::misplaced).name();
      String column =
          table.fields().get(Names.indexOf(Names.of(table.fields()), name, false)).getName();
      matches.add(
          new TextMatch(
                  column,
                  TextIndex.of(table.version(), column),
                  function.text(),
                  function.mode(),
                  function.boost())
              .checked());
    }
    return matches;
  }
}
