package io.tensorlane.format;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HalfFloatsTest {
  @ParameterizedTest
  @CsvSource({"0x3c00, 1", "0xc000, -2", "0x7bff, 65504", "0x0001, 0x1p-24", "0xfc00, -Infinity"})
  void aHalfHasItsValueInIeee754(int bits, float value) {
    assertThat(HalfFloats.toFloat((short) bits)).isEqualTo(value);
  }

  @Test
  void everyHalfSurvivesAFloat() {
    for (int bits = 0; bits <= 0xffff; bits++) {
      float value = HalfFloats.toFloat((short) bits);
      assertThat(Float.floatToIntBits(HalfFloats.toFloat(HalfFloats.toHalf(value))))
          .isEqualTo(Float.floatToIntBits(value));
    }
  }

  @Test
  void aValueBetweenTwoGoesToTheNearerAndAtTheMiddleToTheEvenOne() {
    for (int bits = 0; bits < 0x7bff; bits++) {
      double middle =
          (HalfFloats.toFloat((short) bits) + (double) HalfFloats.toFloat((short) (bits + 1))) / 2;
      assertThat((int) HalfFloats.toHalf(Math.nextDown(middle))).isEqualTo(bits);
      assertThat((int) HalfFloats.toHalf(middle)).isEqualTo(bits + bits % 2);
      assertThat(HalfFloats.toHalf(-Math.nextUp(middle))).isEqualTo((short) (0x8001 + bits));
    }
    assertThat(HalfFloats.toFloat(HalfFloats.toHalf(65519))).isEqualTo(65504);
    assertThat(HalfFloats.toFloat(HalfFloats.toHalf(65520))).isInfinite();
    assertThat(HalfFloats.toFloat(HalfFloats.toHalf(Double.MAX_VALUE))).isInfinite();
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0x3f80",
    "3.14159, 0x4049",
    "0x1.01p0, 0x3f80",
    "0x1.03p0, 0x3f82",
    "-1e39, 0xff80",
    "NaN, 0x7fc0",
    "0x1p-133, 0x0001"
  })
  void aBfloat16IsTheNearest(double value, int bits) {
    assertThat(HalfFloats.toBrain(value)).isEqualTo((short) bits);
  }
}
