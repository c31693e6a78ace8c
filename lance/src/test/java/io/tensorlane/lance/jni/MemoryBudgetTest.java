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
  void keepsRoomForTheMetadataOfEachTasksFragment() {
    assertThat(MemoryBudget.metadataCacheBytes(10 << 20, 8) >> 20).isEqualTo(20);
    assertThat(MemoryBudget.metadataCacheBytes(1L << 30, 8) >> 20).isEqualTo(128);
    assertThat(MemoryBudget.metadataCacheBytes(90L << 30, 1) >> 20).isEqualTo(64);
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
