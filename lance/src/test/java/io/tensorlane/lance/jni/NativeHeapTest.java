package io.tensorlane.lance.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.ArrayList;
import java.util.List;
import javax.management.JMException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class NativeHeapTest {
  private final List<Long> trimmedAt = new ArrayList<>();
  private long megabytes;

  @Test
  void trimsOnceTheProcessHasGrownFromItsLowestSinceTheLastTrim() {
    NativeHeap heap =
        new NativeHeap(
            () -> megabytes << 20,
            () -> {
              trimmedAt.add(megabytes);
              megabytes -= 10;
            });

    visit(heap, 500, 520, 540, 560, 400, 430, 440);

    assertThat(trimmedAt).containsExactly(540L, 440L);
  }

  @Test
  void asksOnlyOnceWhereTheJvmCannotTrim() {
    NativeHeap heap =
        new NativeHeap(
            () -> megabytes << 20,
            () -> {
              trimmedAt.add(megabytes);
              throw new JMException();
            });

    visit(heap, 100, 200, 300);

    assertThat(trimmedAt).containsExactly(200L);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void thisJvmCanTrim() throws Exception {
    assertThat(NativeHeap.residentBytes()).isPositive();
    assertThatCode(NativeHeap::trim).doesNotThrowAnyException();
  }

  private void visit(NativeHeap heap, long... sizes) {
    for (long size : sizes) {
      megabytes = size;
      heap.trimIfGrown(32 << 20);
    }
  }
}
