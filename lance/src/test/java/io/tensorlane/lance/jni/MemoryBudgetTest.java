package io.tensorlane.lance.jni;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static long megabytes(String overhead, String executor) {
    SparkConf conf = new SparkConf(false).set("spark.executor.memoryOverhead", overhead);
    return MemoryBudget.cacheBytes(conf, executor) >> 20;
  }

  @Test
  void aLargerOverheadOfThisProcessBuysLargerCaches() {
    assertThat(megabytes("384", "1")).isEqualTo(160);
    assertThat(megabytes("100m", "1")).isEqualTo(160);
    assertThat(megabytes("4g", "1")).isEqualTo(1088);
    assertThat(megabytes("4g", "driver")).isEqualTo(160);
    assertThat(
            MemoryBudget.cacheBytes(new SparkConf(false).set("spark.executor.memory", "40g"), "1"))
        .isEqualTo(1088L << 20);
  }
}
