package io.tensorlane.deserializer.memory;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.format.UnfitDataException;
import org.junit.jupiter.api.Test;

class LargeArraysTest {
  @Test
  void anArrayThatCannotBeHadIsAFaultOfTheRecord() {
    assertThatThrownBy(() -> LargeArrays.copy(new byte[0], 0, 0, Integer.MAX_VALUE))
        .isInstanceOf(UnfitDataException.class)
        .hasMessageContaining("does not fit in memory");
  }
}
