package io.tensorlane.connector.interop;

import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec;
import scala.collection.immutable.Seq;

/** A step that runs in place of one of Spark's commands, and gives no rows. */
@SuppressWarnings("MissingOverride")
public abstract class JavaCommandExec extends V2CommandExec {
  private static final long serialVersionUID = 1L;

  protected JavaCommandExec() {}

  protected abstract void perform(SparkSession session) throws IOException, AnalysisException;

  public final Seq<InternalRow> run() {
    try {
      perform(session());
    } catch (IOException | AnalysisException e) {
      throw Unchecked.raise(e);
    }
    return ScalaCollections.toSeq(List.of());
  }

  public final Seq<Attribute> output() {
    return ScalaCollections.toSeq(List.of());
  }

  public final Seq<SparkPlan> children() {
    return ScalaCollections.toSeq(List.of());
  }

  public final SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> none) {
    return this;
  }

  public final SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> none) {
    return this;
  }

  /** Spark's own copy would call a constructor by reflection. */
  public final SparkPlan clone() {
    return this;
  }

  public final int productArity() {
    return 0;
  }

  public final Object productElement(int index) {
    throw new IndexOutOfBoundsException(index);
  }

  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }
}
