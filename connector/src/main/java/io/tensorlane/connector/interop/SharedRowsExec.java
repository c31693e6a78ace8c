package io.tensorlane.connector.interop;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Runs a {@link SharedRows}. Whichever of its copies comes first gives the rows to all. */
@SuppressWarnings("MissingOverride")
public final class SharedRowsExec extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final SparkPlan child;
  private final First first;

  /** What the copies have in common. */
  public static final class First implements Serializable {
    private static final long serialVersionUID = 1L;

    private transient @Nullable RDD<InternalRow> rows;
    private transient @Nullable List<DataType> types;

    First() {}

    private synchronized RDD<InternalRow> rowsOf(SparkPlan shuffle) {
      List<DataType> wanted =
          ScalaCollections.toList(shuffle.output()).stream()
              .map(column -> column.dataType().asNullable())
              .toList();
      if (rows == null) {
        types = wanted;
        rows = shuffle.execute();
      } else if (!wanted.equals(types)) {
        throw new IllegalStateException("The copies of shared rows have different columns");
      }
      return rows;
    }

    @Override
    public String toString() {
      return "for the keys of a runtime filter";
    }
  }

  public SharedRowsExec(SparkPlan child, First first) {
    this.child = child;
    this.first = first;
  }

  public RDD<InternalRow> doExecute() {
    return first.rowsOf(child);
  }

  public Seq<Attribute> output() {
    return child.output().toList();
  }

  public Seq<SparkPlan> children() {
    return ScalaCollections.toSeq(List.of(child));
  }

  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return new SharedRowsExec(children.head(), first);
  }

  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return new SharedRowsExec(children.head(), first);
  }

  public int productArity() {
    return 2;
  }

  public Object productElement(int index) {
    return List.of(child, first).get(index);
  }

  public boolean canEqual(Object other) {
    return other instanceof SharedRowsExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SharedRowsExec shared
        && first.equals(shared.first)
        && child.equals(shared.child);
  }

  @Override
  public int hashCode() {
    return first.hashCode();
  }
}
