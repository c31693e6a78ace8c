package io.tensorlane.deserializer.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTableTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 127, 128, 300, 511, 512, 1000})
  void anEmptyKeyIsNotTakenForAnUnusedEntry(int keys) {
    KeyTable table = new KeyTable(name -> name.isEmpty() ? -1 : Integer.parseInt(name));
    for (int round = 0; round < 5; round++) {
      for (int key = 0; key < keys; key++) {
        assertThat(slotOf(table, Integer.toString(key))).isEqualTo(key);
      }
    }
    for (int key = 0; key < keys; key++) {
      assertThat(slotOf(table, Integer.toString(key))).isEqualTo(key);
      assertThat(slotOf(table, "")).isEqualTo(-1);
    }
    assertThat(slotOf(table, "")).isEqualTo(-1);
  }

  private static int slotOf(KeyTable table, String key) {
    byte[] bytes = key.getBytes(UTF_8);
    return table.slotOf(Arrays.copyOf(bytes, bytes.length + Wire.PADDING), 0, bytes.length);
  }
}
