package io.tensorlane.format;

/** IEEE 754's 16-bit floats and bfloat16, which Java 17 cannot convert. */
public final class HalfFloats {
  /** The ratio between a half and the float that has its exponent and fraction bits. */
  private static final float BIAS = 0x1p112f;

  private static final int EXPONENT = 0x7c00;

  private HalfFloats() {}

  public static float toFloat(short half) {
    int sign = (half & 0x8000) << 16;
    int bits = sign | ((half & 0x7fff) << 13);
    return (half & EXPONENT) == EXPONENT
        ? Float.intBitsToFloat(bits | 0x7f800000)
        : Float.intBitsToFloat(bits) * BIAS;
  }

  /** The bits of the nearest half, and of two the even one. It may be infinite. */
  public static short toHalf(double value) {
    int sign = (int) (Double.doubleToRawLongBits(value) >>> 48) & 0x8000;
    float rounded = (float) round(Math.abs(value), 10, -14);
    int bits = rounded >= 0x1p16f ? EXPONENT : Float.floatToRawIntBits(rounded / BIAS) >>> 13;
    return (short) (Double.isNaN(value) ? 0x7e00 : sign | bits);
  }

  /** A bfloat16 is the upper half of a float. */
  public static float fromBrain(short bits) {
    return Float.intBitsToFloat(bits << Short.SIZE);
  }

  /** Like {@link #toHalf}. */
  public static short toBrain(double value) {
    return (short)
        (Float.floatToIntBits((float) round(value, 7, Float.MIN_EXPONENT)) >>> Short.SIZE);
  }

  private static double round(double value, int fractionBits, int leastExponent) {
    int unit = Math.max(Math.getExponent(value), leastExponent) - fractionBits;
    return Math.scalb(Math.rint(Math.scalb(value, -unit)), unit);
  }
}
