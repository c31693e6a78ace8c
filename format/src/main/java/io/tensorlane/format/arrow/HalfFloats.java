package io.tensorlane.format.arrow;

/** IEEE 754's 16-bit floats, which Java 17 cannot convert. */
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

  /** The half that equals this float, if there is one. The caller converts back to find out. */
  public static short truncate(float value) {
    int bits = Float.isNaN(value) ? 0x7fc00000 : Float.floatToRawIntBits(value / BIAS);
    return (short) (((bits >>> 16) & 0x8000) | ((bits >>> 13) & 0x7fff));
  }
}
