package io.tensorlane.format.tfrecord;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** How a stored float reads as a decimal. A write checks its values against this. */
public final class FloatDecimals {
  private FloatDecimals() {}

  /** The value must be finite. */
  public static BigDecimal read(float value, int scale) {
    return BigDecimal.valueOf((double) value).setScale(scale, RoundingMode.HALF_UP);
  }
}
