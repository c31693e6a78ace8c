package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TfRecordJarIT {
  @Test
  void isSmallAndHoldsOnlyTheConnector() throws IOException {
    assertThat(Files.size(Jvm.TFRECORD_JAR)).isLessThan(1_000_000);
    try (JarFile jar = new JarFile(Jvm.TFRECORD_JAR.toFile())) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .contains(
              "META-INF/LICENSE",
              "META-INF/services/org.apache.spark.sql.SparkSessionExtensionsProvider")
          .noneMatch(name -> name.matches(".*(/lance/|/arrow/|/Lance|/VectorSearch).*"))
          .allMatch(
              name ->
                  name.matches(
                      "META-INF/.*|io/tensorlane/(api|format|deserializer|serializer|connector)/.*\\.class"));
    }
  }

  @Test
  void worksThroughSparkSubmitWithKryoAndASmallHeap(@TempDir Path folder) throws Exception {
    Jvm.Result result = Jvm.submit(folder, Jvm.TFRECORD_JAR, SubmittedJob.class, "512m");
    assertThat(result.exitCode()).as(result.err()).isZero();
    assertThat(result.out().lines()).containsSubsequence("[499500]", "[600000000]");
  }
}
