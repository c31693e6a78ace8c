package io.tensorlane.connector.interop;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.SparkSession;
import scala.reflect.ClassTag$;

/**
 * Gives each task its position in a list that its closure holds, since Kryo would refuse records.
 */
public final class TaskNumbers {
  private TaskNumbers() {}

  /** Work for a task. */
  public interface Work<I, R> extends Serializable {
    R on(I input) throws Exception;
  }

  /** Runs a task for each input. The results travel as closures do, so they may be records. */
  public static <I, R> List<R> run(SparkSession spark, List<I> inputs, Work<I, R> work) {
    List<I> sent = new ArrayList<>(inputs);
    return inputs.isEmpty()
        ? List.of()
        : upTo(spark, sent.size())
            .map(
                task ->
                    JavaUtils.bufferToArray(
                        closures().serialize(work.on(sent.get(task)), ClassTag$.MODULE$.AnyRef())))
            .collect()
            .stream()
            .map(bytes -> TaskNumbers.<R>result(bytes))
            .toList();
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <R> R result(byte[] bytes) {
    return (R)
        closures()
            .deserialize(
                ByteBuffer.wrap(bytes),
                TaskNumbers.class.getClassLoader(),
                ClassTag$.MODULE$.AnyRef());
  }

  private static SerializerInstance closures() {
    return SparkEnv.get().closureSerializer().newInstance();
  }

  public static JavaRDD<Integer> upTo(SparkSession spark, int count) {
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(
            new ArrayList<>(IntStream.range(0, count).boxed().toList()), Math.max(1, count));
  }
}
