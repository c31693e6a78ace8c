package io.tensorlane.serializer.arrow;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DecimalType;

/** Decimals of 128 or 256 bits, and unsigned 64-bit integers, which Spark holds as decimals. */
final class DecimalBuilder extends ColumnBuilder {
  private final DecimalType given;
  private final DecimalType held;
  private final int words;
  private final GrowingBuffer values;

  /** The held type's scale is at least the given one's. */
  DecimalBuilder(Target target, DecimalType given, DecimalType held) {
    super(target);
    this.given = given;
    this.held = held;
    this.words =
        target.type() instanceof ArrowType.Decimal stored ? stored.getBitWidth() / Long.SIZE : 1;
    this.values = target.memory().newBuffer();
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    BigDecimal value =
        from.getDecimal(ordinal, given.precision(), given.scale())
            .toJavaBigDecimal()
            .setScale(held.scale(), RoundingMode.UNNECESSARY);
    BigInteger unscaled = value.unscaledValue();
    if (value.precision() > held.precision()
        || (words == 1 && (unscaled.signum() < 0 || unscaled.bitLength() > Long.SIZE))) {
      throw target.unfit(
          "%s is beyond the range of the table's %s".formatted(value, target.type()));
    }
    for (int word = 0; word < words; word++) {
      values.appendNumber(unscaled.shiftRight(word * Long.SIZE).longValue(), Long.BYTES);
    }
  }

  @Override
  void appendBlank() {
    values.appendZeros((long) words * Long.BYTES);
  }

  @Override
  void finishValues(BatchParts parts) {
    parts.add(values);
  }
}
