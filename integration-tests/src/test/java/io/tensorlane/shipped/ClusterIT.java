package io.tensorlane.shipped;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.support.Hdfs;
import io.tensorlane.support.LocalSparkTest;
import io.tensorlane.support.SeaweedFs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class ClusterIT extends LocalSparkTest {
  @Test
  void eachExecutorFetchesTheManifestOnceAndNoFileHoldsASecret(@TempDir Path keys)
      throws Exception {
    String table = Hdfs.folder() + "/items";
    spark
        .range(0, 100, 1, 20)
        .selectExpr("id", "array(float(id), 1f) AS v")
        .write()
        .format("lance")
        .option("vectorColumns", "v:2")
        .save(table);
    Path events = Files.createDirectory(folder.resolve("events"));
    List<String> arguments = new ArrayList<>(List.of(table));

    try (SeaweedFs s3 =
        System.getProperty(SeaweedFs.PROPERTY) == null ? null : new SeaweedFs(keys)) {
      if (s3 != null) {
        Stream<String> options =
            SeaweedFs.options(s3.port()).entrySet().stream().map(Object::toString);
        arguments.add(
            Files.write(
                    keys.resolve("options"),
                    Stream.concat(options, Stream.of("path=" + SeaweedFs.newTable())).toList())
                .toString());
      }
      List<Hdfs.Request> requests =
          Hdfs.requestsDuring(
              () -> {
                Jvm.Result result =
                    Jvm.submitToCluster(
                            folder,
                            RemoteJob.class,
                            List.of(
                                "spark.eventLog.enabled=true",
                                "spark.eventLog.compress=false",
                                "spark.eventLog.dir=" + events),
                            arguments)
                        .finish();
                assertThat(result.exitCode()).as(result.err()).isZero();
                assertThat(result.out().lines())
                    .containsSubsequence("[4950]", "[4950]", "[4950]", "[[42], [41]]", "100");
                assertThat(result.out().contains("in S3: 190")).isEqualTo(s3 != null);
                return null;
              });
      assertThat(requests)
          .filteredOn(
              request ->
                  request.command().equals("open") && request.path().contains("/items/_versions/"))
          .as("the driver and two executors")
          .hasSize(3);
    }
    assertThat(ids(spark.read().format("lance").load(table + "-copy"))).isEqualTo(range(100));

    StringBuilder logs = new StringBuilder();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file :
          files
              .filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".jar"))
              .toList()) {
        logs.append(new String(Files.readAllBytes(file), UTF_8));
      }
    }
    assertThat(logs.toString().lines())
        .anyMatch(line -> line.contains("SparkListenerSQLExecutionStart"))
        .anyMatch(line -> line.contains("Running task"));
    assertThat(logs.toString().lines().filter(line -> line.contains(SeaweedFs.SECRET))).isEmpty();
  }
}
