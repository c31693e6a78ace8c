package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A {@link CommandedJob} with two executor JVMs and the shipped jar. */
final class Cluster implements AutoCloseable {
  /**
   * Where the first task to reach one row stands still, so that a fault can strike in its midst.
   */
  record Gate(Path folder) {
    /** The column id, by way of the gate. */
    String id(long pausedId) {
      return "IF(id = %d, pause(id, '%s'), id)".formatted(pausedId, folder);
    }

    /** Gives the id of the executor's process. */
    long awaitTask() throws Exception {
      Patience.until("a task reaches the gate", () -> Files.exists(folder.resolve("reached")));
      return Long.parseLong(Files.readString(folder.resolve("reached")));
    }

    void open() throws IOException {
      Files.createFile(folder.resolve("open"));
    }

    boolean wasPassedAgain() {
      return Files.exists(folder.resolve("repeated"));
    }
  }

  final RunningJvm driver;

  Cluster(Path folder, String serializer, String... settings) throws Exception {
    driver =
        Jvm.submitToCluster(
            folder,
            CommandedJob.class,
            Stream.concat(
                    Stream.of(
                        "spark.serializer=org.apache.spark.serializer." + serializer,
                        "spark.task.maxFailures=4",
                        "spark.sql.shuffle.partitions=2",
                        "spark.locality.wait=0",
                        "spark.hadoop.dfs.blocksize=1m",
                        "spark.hadoop.dfs.replication=1",
                        "spark.hadoop.dfs.client.block.write.locateFollowingBlock.initial.delay.ms=20",
                        "spark.hadoop.dfs.client.block.write.locateFollowingBlock.retries=9"),
                    Stream.of(settings))
                .toList(),
            List.of());
  }

  /** Spark runs a speculative copy only on another host, so one executor goes by another name. */
  static Cluster speculating(Path folder, String serializer) throws Exception {
    Path java =
        Files.writeString(
            Files.createDirectories(folder.resolve("jdk/bin")).resolve("java"),
            """
        #!/bin/sh
        case " $* " in *" --executor-id 1 "*) set -- "$@" --hostname localhost ;; esac
        exec '%s' "$@"
        """
                .formatted(Jvm.JAVA));
    assertThat(java.toFile().setExecutable(true)).isTrue();
    return new Cluster(
        folder,
        serializer,
        "spark.executorEnv.JAVA_HOME=" + folder.resolve("jdk"),
        "spark.speculation=true",
        "spark.speculation.quantile=0.5",
        "spark.speculation.multiplier=1.1",
        "spark.speculation.efficiency.enabled=false");
  }

  /** Gives the command's name. */
  String start(String... command) throws IOException {
    String name = UUID.randomUUID().toString();
    driver.send(name + "\t" + String.join("\t", command));
    return name;
  }

  String outcome(String name) throws Exception {
    return driver.lineAfter(name);
  }

  void finish() throws Exception {
    Jvm.Result result = driver.finish();
    assertThat(result.exitCode()).as(result.err()).isZero();
  }

  @Override
  public void close() {
    driver.close();
  }
}
