package io.tensorlane.connector.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Gives its child's rows in several places of a query, from one evaluation. Spark's reuse of an
 * exchange is only likely, and without it a random or changing input would give each its own rows.
 */
@SuppressWarnings("MissingOverride")
public final class SharedRows extends LogicalPlan {
  private final LogicalPlan child;
  private final SharedRowsExec.First first;

  /** The child must end in a shuffle, which is what keeps the rows. */
  public SharedRows(LogicalPlan child) {
    this(child, new SharedRowsExec.First());
  }

  public SharedRows(LogicalPlan child, SharedRowsExec.First first) {
    this.child = child;
    this.first = first;
  }

  public static final class Strategy extends SparkStrategy {
    public Strategy() {}

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      return ScalaCollections.toSeq(
          plan instanceof SharedRows shared
              ? List.of(new SharedRowsExec(planLater(shared.child), shared.first))
              : List.of());
    }
  }

  public Seq<Attribute> output() {
    return child.output().toList();
  }

  /** All, so that no copy loses a column that another still needs. */
  @Override
  public AttributeSet references() {
    return child.outputSet();
  }

  public Seq<LogicalPlan> children() {
    return ScalaCollections.toSeq(List.of(child));
  }

  public LogicalPlan withNewChildrenInternal(scala.collection.IndexedSeq<LogicalPlan> children) {
    return new SharedRows(children.head(), first);
  }

  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> children) {
    return new SharedRows(children.head(), first);
  }

  public int productArity() {
    return 2;
  }

  public Object productElement(int index) {
    return List.of(child, first).get(index);
  }

  public boolean canEqual(Object other) {
    return other instanceof SharedRows;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SharedRows shared
        && first.equals(shared.first)
        && child.equals(shared.child);
  }

  @Override
  public int hashCode() {
    return first.hashCode();
  }
}
