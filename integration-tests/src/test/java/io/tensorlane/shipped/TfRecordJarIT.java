package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TfRecordJarIT {
  @Test
  void isSmallAndHoldsOnlyTheConnector() throws IOException {
    assertThat(Files.size(Jvm.TFRECORD_JAR)).isLessThan(1_000_000);
    try (JarFile jar = new JarFile(Jvm.TFRECORD_JAR.toFile())) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .contains("META-INF/LICENSE")
          .allMatch(
              name ->
                  name.matches(
                      "META-INF/.*|io/tensorlane/(format|deserializer|serializer|connector)/.*\\.class"));
    }
  }

  @Test
  void worksThroughSparkSubmitWithKryoAndASmallHeap(@TempDir Path folder) throws Exception {
    String entry = SubmittedJob.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream job =
            new JarOutputStream(Files.newOutputStream(folder.resolve("job.jar")));
        InputStream compiled = SubmittedJob.class.getResourceAsStream("/" + entry)) {
      job.putNextEntry(new JarEntry(entry));
      compiled.transferTo(job);
    }

    Jvm.Result result =
        Jvm.run(
            folder,
            List.of(),
            List.of(
                "-Xmx512m",
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                "local[2]",
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.serializer=org.apache.spark.serializer.KryoSerializer",
                "--jars",
                Jvm.TFRECORD_JAR.toString(),
                "--class",
                SubmittedJob.class.getName(),
                "job.jar"));

    assertThat(result.exitCode()).as(result.err()).isZero();
    assertThat(result.out().lines()).containsSubsequence("[499500]", "[600000000]");
  }
}
