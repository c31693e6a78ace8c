package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The release check copies the real extensions into the build's folder. */
@Tag("long")
class NeighborsIT {
  private static final String OURS = "io.tensorlane.connector.lance.LanceExtension";

  /** Iceberg sorts only if it comes after Delta. */
  private static final String OTHERS =
      "io.delta.sql.DeltaSparkSessionExtension,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";

  @ParameterizedTest
  @ValueSource(strings = {OURS + "," + OTHERS, OTHERS + "," + OURS})
  void eachStatementGoesToTheOwnerOfItsTable(String extensions, @TempDir Path folder)
      throws Exception {
    List<Path> classpath =
        new ArrayList<>(
            List.of(
                Jvm.FULL_JAR,
                Path.of(
                    NeighborsJob.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())));
    try (Stream<Path> jars = Files.list(Path.of(System.getProperty("tensorlane.neighbors")))) {
      jars.forEach(classpath::add);
    }
    Jvm.Result result =
        Jvm.run(folder, classpath, List.of(NeighborsJob.class.getName(), extensions));

    assertThat(result.exitCode()).as(result.err()).isZero();
    assertThat(result.out().lines().filter(line -> line.startsWith("[")))
        .containsExactly(
            "[fragments_removed, fragments_added, files_removed]",
            "[bytes_removed, old_versions, data_files_removed]",
            "[version, timestamp, operation]",
            "[name]",
            "[version, timestamp, operation]",
            "[path, metrics]",
            "[path]",
            "[version, timestamp, userId]",
            "[]",
            "[id]",
            "[rewritten_data_files_count, added_data_files_count, rewritten_bytes_count]");
  }
}
