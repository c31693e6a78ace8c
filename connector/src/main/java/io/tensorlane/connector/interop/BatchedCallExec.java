package io.tensorlane.connector.interop;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag$;

/** Adds to its child's rows the value of a function, which it calls for many of them at once. */
@SuppressWarnings("MissingOverride")
public final class BatchedCallExec extends SparkPlan {
  private static final long serialVersionUID = 1L;
  private static final long MAX_BATCH_BYTES = 32 << 20;

  /** A function that is faster for many rows. Where a plan has no place for that, it gets one. */
  public interface Batched<R> extends ScalarFunction<R> {
    int batchRows();

    List<R> produceResults(List<InternalRow> inputs);

    @Override
    default R produceResult(InternalRow input) {
      return produceResults(List.of(input)).get(0);
    }
  }

  /** For such a function that gives the rows of a generator. */
  public static final class Strategy extends SparkStrategy {
    public Strategy() {}

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      if (!(plan instanceof Generate generate
          && generate.generator() instanceof Expression generator
          && innermost(generator) instanceof ApplyFunctionExpression call
          && call.function() instanceof Batched)) {
        return ScalaCollections.toSeq(List.of());
      }
      Attribute result =
          DataTypeUtils.toAttribute(
              new StructField(call.name(), call.dataType(), true, Metadata.empty()));
      return ScalaCollections.toSeq(
          List.of(
              new GenerateExec(
                  (Generator) around(result, generator),
                  generate.requiredChildOutput(),
                  generate.outer(),
                  generate.qualifiedGeneratorOutput(),
                  new BatchedCallExec(call, result, planLater(generate.child())))));
    }

    /** Spark moves the choice of a field between the generator and the call. */
    private static Expression innermost(Expression outer) {
      return outer instanceof ApplyFunctionExpression || outer.children().size() != 1
          ? outer
          : innermost(outer.children().head());
    }

    private static Expression around(Attribute result, Expression outer) {
      return outer instanceof ApplyFunctionExpression
          ? result
          : outer.withNewChildren(
              ScalaCollections.toSeq(List.of(around(result, outer.children().head()))));
    }
  }

  private final Expression call;
  private final Attribute result;
  private final SparkPlan child;

  public BatchedCallExec(Expression call, Attribute result, SparkPlan child) {
    this.call = call;
    this.result = result;
    this.child = child;
  }

  public RDD<InternalRow> doExecute() {
    Calls calls = new Calls((ApplyFunctionExpression) call, child.output().toList(), output());
    return new JavaRDD<InternalRow>(child.execute(), ClassTag$.MODULE$.apply(InternalRow.class))
        .mapPartitions(calls)
        .rdd();
  }

  private record Calls(ApplyFunctionExpression call, Seq<Attribute> given, Seq<Attribute> output)
      implements FlatMapFunction<Iterator<InternalRow>, InternalRow> {
    @Override
    public Iterator<InternalRow> call(Iterator<InternalRow> rows) {
      Batched<?> function = (Batched<?>) call.function();
      UnsafeProjection arguments = UnsafeProjection.create(call.children(), given);
      arguments.initialize(TaskContext.getPartitionId());
      UnsafeProjection joined =
          UnsafeProjection.create(
              ScalaCollections.toList(output).stream()
                  .map(Attribute::dataType)
                  .toArray(DataType[]::new));
      return new Iterator<>() {
        private final List<InternalRow> batch = new ArrayList<>();
        private List<?> results = List.of();
        private int position;

        @Override
        public boolean hasNext() {
          return position < batch.size() || rows.hasNext();
        }

        @Override
        public InternalRow next() {
          if (position == batch.size()) {
            nextBatch();
          }
          InternalRow value = new GenericInternalRow(new Object[] {results.get(position)});
          return joined.apply(new JoinedRow(batch.get(position++), value));
        }

        private void nextBatch() {
          batch.clear();
          position = 0;
          long bytes = 0;
          do {
            InternalRow row = rows.next().copy();
            bytes += row instanceof UnsafeRow unsafe ? unsafe.getSizeInBytes() : 0;
            batch.add(row);
          } while (batch.size() < function.batchRows()
              && bytes < MAX_BATCH_BYTES
              && rows.hasNext());
          results =
              function.produceResults(
                  batch.stream().<InternalRow>map(row -> arguments.apply(row).copy()).toList());
        }
      };
    }
  }

  public Seq<Attribute> output() {
    List<Attribute> all = new ArrayList<>(ScalaCollections.toList(child.output()));
    all.add(result);
    return ScalaCollections.toSeq(all);
  }

  @Override
  public AttributeSet producedAttributes() {
    return result.references();
  }

  @Override
  public org.apache.spark.sql.catalyst.plans.physical.Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  public Seq<SparkPlan> children() {
    return ScalaCollections.toSeq(List.of(child));
  }

  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return new BatchedCallExec(call, result, children.head());
  }

  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return new BatchedCallExec(call, result, children.head());
  }

  public int productArity() {
    return 3;
  }

  public Object productElement(int index) {
    return List.of(call, result, child).get(index);
  }

  public boolean canEqual(Object other) {
    return other instanceof BatchedCallExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BatchedCallExec same
        && CaseClasses.fields(this).equals(CaseClasses.fields(same));
  }

  @Override
  public int hashCode() {
    return result.hashCode();
  }
}
