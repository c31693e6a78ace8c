package io.tensorlane.connector.interop;

import java.util.ArrayList;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * Gives each task its position in a list that its closure holds, since Kryo would refuse records.
 */
public final class TaskNumbers {
  private TaskNumbers() {}

  public static JavaRDD<Integer> upTo(SparkSession spark, int count) {
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(
            new ArrayList<>(IntStream.range(0, count).boxed().toList()), Math.max(1, count));
  }
}
