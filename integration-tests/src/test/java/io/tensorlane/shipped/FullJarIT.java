package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("smoke")
class FullJarIT {
  @Test
  void bringsNoLibraryThatSparkHas() throws IOException {
    try (JarFile jar = new JarFile(Jvm.FULL_JAR.toFile())) {
      assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
          .contains("org/lance/Dataset.class")
          .allMatch(
              name ->
                  name.matches(
                      "(META-INF/versions/9/)?(io/tensorlane|org/lance|shaded/guava|io/questdb/jar/jni|org/apache/arrow/c)/.*|org/apache/arrow/dataset/scanner/Scan(ner|Task).class|org/apache/arrow/vector/StructVector(L|Unl)oader.class"));
    }
  }

  @Test
  void worksThroughSparkSubmitWithKryoRetriedTasksAndASmallHeap(@TempDir Path folder)
      throws Exception {
    Jvm.Result result = Jvm.submit(folder, Jvm.FULL_JAR, LanceJob.class, "600m");
    assertThat(result.exitCode()).as(result.err()).isZero();
    assertThat(result.out().lines())
        .containsSubsequence(
            "native library before: false",
            "[499500]",
            "[2000,2000] in 20 files",
            "[1501,1501] after changes",
            "[700000000]");
  }
}
