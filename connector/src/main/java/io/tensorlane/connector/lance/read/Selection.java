package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ShiftRightUnsigned;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * What tells the rows of a scan from the others, in Spark's own expressions over {@link #column}s.
 *
 * @param filter the conditions that Spark relies on the scan's filter for, in case Lance does not
 *     apply that
 * @param hints conditions that Spark applies again after the scan
 * @param top Spark keeps only these of the rows that meet all the hints
 */
record Selection(
    List<Expression> filter, List<Sample> samples, List<Expression> hints, @Nullable Top top)
    implements Serializable {
  static final Selection ALL = new Selection(List.of(), List.of(), List.of(), null);

  /**
   * The rows whose addresses hash into a part of the range from 0 to 1.
   *
   * @param number of the samples beneath it, since two with one seed must not agree
   */
  record Sample(double from, double to, long seed, int number) implements Serializable {
    private static final int FRACTION_BITS = 53;

    Expression condition(Expression address) {
      List<Expression> hashed = List.of(new Literal(number, DataTypes.IntegerType), address);
      Expression fraction =
          new ShiftRightUnsigned(
              new XxHash64(ScalaCollections.toSeq(hashed), seed),
              new Literal(Long.SIZE - FRACTION_BITS, DataTypes.IntegerType));
      return new And(
          new GreaterThanOrEqual(fraction, bound(from)), new LessThan(fraction, bound(to)));
    }

    private static Literal bound(double share) {
      return new Literal((long) Math.scalb(share, FRACTION_BITS), DataTypes.LongType);
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%.4g%% with seed %d", 100 * (to - from), seed);
    }
  }

  /** The first rows in an order. */
  record Top(List<SortOrder> order, int rows) implements Serializable {}

  /** It has no id of its own, so that equal scans have equal selections. */
  static AttributeReference column(String name, DataType type) {
    return new AttributeReference(
        name, type, true, Metadata.empty(), ExprId.apply(0), ScalaCollections.toSeq(List.of()));
  }

  Selection withFilter(List<Expression> more) {
    return new Selection(concat(filter, more), samples, hints, top);
  }

  Selection withSample(Sample more) {
    return new Selection(filter, concat(samples, List.of(more)), hints, top);
  }

  Selection withHints(List<Expression> more) {
    return new Selection(filter, samples, concat(hints, more).stream().distinct().toList(), top);
  }

  Selection withTop(Top first) {
    return new Selection(filter, samples, hints, first);
  }

  List<Expression> sampleConditions() {
    Expression address = column(RowMetadata._rowaddr.name(), DataTypes.LongType);
    return samples.stream().map(sample -> sample.condition(address)).toList();
  }

  /** The share of the rows that the samples leave. */
  double sampledShare() {
    return samples.stream()
        .mapToDouble(sample -> sample.to - sample.from)
        .reduce(1, (a, b) -> a * b);
  }

  static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
    return Stream.<T>concat(first.stream(), second.stream()).toList();
  }
}
