package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Dynamic partition pruning: the join keys that Spark finds at run time, as partition filters. */
final class RuntimePartitionFilters {
  private RuntimePartitionFilters() {}

  static NamedReference[] attributes(StructType partitionColumns) {
    return Arrays.stream(partitionColumns.fieldNames())
        .map(name -> Expressions.column(QuotingUtils.quoteIdentifier(name)))
        .toArray(NamedReference[]::new);
  }

  /** Leaving a predicate out is safe: the join still applies it. */
  static List<Expression> translate(Predicate[] predicates, StructType partitionColumns) {
    return Arrays.stream(predicates)
        .flatMap(predicate -> inList(predicate, partitionColumns).stream())
        .toList();
  }

  private static Optional<Expression> inList(Predicate predicate, StructType partitionColumns) {
    if (!predicate.name().equals("IN")
        || !(predicate.children()[0] instanceof NamedReference reference)) {
      return Optional.empty();
    }
    StructField column = partitionColumns.apply(reference.fieldNames()[0]);
    List<Object> keys = new ArrayList<>();
    for (int i = 1; i < predicate.children().length; i++) {
      if (!(predicate.children()[i] instanceof Literal<?> key)
          || !key.dataType().equals(column.dataType())) {
        return Optional.empty();
      }
      keys.add(key.value());
    }
    return Optional.of(
        new InSet(DataTypeUtils.toAttribute(column), ScalaCollections.toSeq(keys).toSet()));
  }
}
