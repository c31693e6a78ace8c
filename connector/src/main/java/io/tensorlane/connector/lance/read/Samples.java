package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Takes a sample of a Lance scan by the rows' addresses, so that the scan can skip the others, and
 * the rows do not depend on the tasks. Spark's own pushdown offers no sample above a filter.
 */
final class Samples extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(this::apply);
    if (!(plan instanceof Sample sample) || sample.withReplacement()) {
      return plan;
    }
    // From Spark 4.2 on, the seed is optional.
    Object given = sample.productElement(3);
    long seed =
        (Long)
            (given instanceof scala.Option<?> optional
                ? optional.getOrElse(ThreadLocalRandom.current()::nextLong)
                : given);
    int number = (int) downFrom(original).filter(Sample.class::isInstance).count() - 1;
    Selection.Sample rows =
        new Selection.Sample(sample.lowerBound(), sample.upperBound(), seed, number);
    return ScanChain.of(sample.child())
        .filter(chain -> chain.scan().canDropRows())
        .map(chain -> chain.select(sample.child(), chain.scan().selection().withSample(rows)))
        .or(() -> takenAbove(sample.child(), rows))
        .orElse(plan);
  }

  /**
   * A random column must see all rows. But a query that does not select it must get the same
   * sample, so the addresses are brought up to where the sample is taken.
   */
  private static Optional<LogicalPlan> takenAbove(LogicalPlan top, Selection.Sample rows) {
    LogicalPlan bottom = downFrom(top).dropWhile(Samples::goesRowByRow).findFirst().orElseThrow();
    if (!(bottom instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof LanceScan scan
        && scan.canDropRows())) {
      return Optional.empty();
    }
    LanceScan addressed = scan.withAddresses();
    List<AttributeReference> output = ScalaCollections.toList(relation.output());
    int position = addressed.readSchema().fieldIndex(RowMetadata._rowaddr.name());
    if (position == output.size()) {
      output =
          Selection.concat(
              output, List.of(DataTypeUtils.toAttribute(addressed.readSchema().apply(position))));
    }
    Attribute address = output.get(position);
    LogicalPlan leaf =
        CaseClasses.replace(
            CaseClasses.replace(relation, scan, addressed),
            relation.output(),
            ScalaCollections.toSeq(output));
    return Optional.of(
        new Project(
            ScalaCollections.toSeq(
                List.<NamedExpression>copyOf(ScalaCollections.toList(top.output()))),
            new Filter(rows.condition(address), keeping(address, ScanChain.replace(top, leaf)))));
  }

  private static boolean goesRowByRow(LogicalPlan plan) {
    return plan instanceof Project || plan instanceof Filter || plan instanceof BaseEvalPython;
  }

  private static LogicalPlan keeping(Attribute address, LogicalPlan original) {
    LogicalPlan plan = original.mapChildren(child -> keeping(address, child));
    return plan instanceof Project project && !project.outputSet().contains(address)
        ? new Project(
            ScalaCollections.toSeq(
                Selection.concat(ScalaCollections.toList(project.projectList()), List.of(address))),
            project.child())
        : plan;
  }

  /** The plan, its first child, and so on to a leaf. */
  private static Stream<LogicalPlan> downFrom(LogicalPlan plan) {
    return Stream.concat(
        Stream.of(plan),
        plan.children().isEmpty() ? Stream.empty() : downFrom(plan.children().head()));
  }
}
