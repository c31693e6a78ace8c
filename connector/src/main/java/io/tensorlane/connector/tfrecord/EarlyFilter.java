package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.deserializer.example.ExampleDeserializer;
import io.tensorlane.deserializer.example.RecordSelector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/**
 * The filters that are tried on a record before its other features are decoded. They are Spark's
 * own expressions, of kinds that cannot fail, and Spark still applies them after the scan.
 */
record EarlyFilter(List<Expression> conditions) implements Serializable {
  static final EarlyFilter NONE = new EarlyFilter(List.of());

  private static final List<Class<?>> HARMLESS =
      List.of(
          Literal.class,
          BinaryComparison.class,
          In.class,
          InSet.class,
          IsNull.class,
          IsNotNull.class,
          StringPredicate.class,
          And.class,
          Or.class,
          Not.class);

  static EarlyFilter of(List<Expression> filters, StructType readSchema) {
    EarlyFilter filter =
        new EarlyFilter(
            filters.stream()
                .filter(
                    condition -> condition.find(part -> !isHarmless(part, readSchema)).isEmpty())
                .toList());
    int tested = filter.columns().size();
    return tested > 0 && tested < readSchema.size() ? filter : NONE;
  }

  RecordSelector applyTo(ExampleDeserializer deserializer, StructType readSchema) {
    if (conditions.isEmpty()) {
      return deserializer;
    }
    List<Attribute> columns = columns();
    BasePredicate test =
        Predicate$.MODULE$.create(
            conditions.stream().reduce(And::new).orElseThrow(), ScalaCollections.toSeq(columns));
    return deserializer.where(
        columns.stream().mapToInt(column -> readSchema.fieldIndex(column.name())).toArray(),
        test::eval);
  }

  /** Each once, although a view or an alias gives a column another qualifier. */
  private List<Attribute> columns() {
    return ScalaCollections.toList(AttributeSet.apply(ScalaCollections.toSeq(conditions)).toSeq());
  }

  private static boolean isHarmless(Expression part, StructType readSchema) {
    if (part instanceof AttributeReference column) {
      return column.dataType() instanceof AtomicType
          && Arrays.stream(readSchema.fields())
              .anyMatch(
                  field ->
                      field.name().equals(column.name())
                          && field.dataType().equals(column.dataType()));
    } else if (part instanceof Cast cast) {
      return cast.child().dataType() instanceof NumericType
          && cast.dataType() instanceof NumericType
          && Cast.canUpCast(cast.child().dataType(), cast.dataType());
    }
    return HARMLESS.stream().anyMatch(kind -> kind.isInstance(part));
  }
}
