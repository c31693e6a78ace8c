package io.tensorlane.connector.interop;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.FileScanBuilder;
import org.apache.spark.sql.types.StructType;

/** {@link FileScanBuilder} in Java's types. */
@SuppressWarnings("MissingOverride")
public abstract class JavaFileScanBuilder extends FileScanBuilder {
  protected JavaFileScanBuilder(
      SparkSession session, PartitioningAwareFileIndex files, StructType dataSchema) {
    super(session, files, dataSchema);
  }

  /** Whether a filter may be offered for partition pruning. Spark itself applies the others. */
  protected abstract boolean mayPush(Expression filter);

  public final scala.collection.immutable.Seq<Expression> pushFilters(
      scala.collection.Seq<Expression> filters) {
    Map<Boolean, List<Expression>> byOffer =
        ScalaCollections.toList(filters).stream().collect(Collectors.partitioningBy(this::mayPush));
    List<Expression> left = new ArrayList<>();
    left.addAll(
        ScalaCollections.toList(
            super.pushFilters(ScalaCollections.toSeq(byOffer.getOrDefault(true, List.of())))));
    left.addAll(byOffer.getOrDefault(false, List.of()));
    return ScalaCollections.toSeq(left);
  }

  public final scala.collection.immutable.Seq<Expression> pushFilters(
      scala.collection.immutable.Seq<Expression> filters) {
    return pushFilters((scala.collection.Seq<Expression>) filters);
  }
}
