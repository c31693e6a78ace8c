package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.support.Hdfs;
import io.tensorlane.support.LocalSparkTest;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that each need a driver of their own. */
@Tag("long")
class JobFaultsIT extends LocalSparkTest {
  /** The request of a commit at which the driver is killed, and whether the rows are in by then. */
  private record Moment(String format, String command, String path, boolean committed) {}

  private static final List<Moment> MOMENTS =
      List.of(
          new Moment("tfrecord", "listStatus", "_temporary/\\d+", false),
          new Moment("tfrecord", "create", "_SUCCESS", true),
          new Moment("lance", "create", "_versions/\\.unfinished-.*", false),
          new Moment("lance", "rename", "_versions/\\d+\\.manifest", true));

  @ParameterizedTest
  @ValueSource(strings = {"JavaSerializer", "KryoSerializer"})
  void aSpeculativeCopyOvertakesATask(String serializer) throws Exception {
    try (Cluster cluster = Cluster.speculating(folder, serializer)) {
      for (String format : List.of("tfrecord", "lance")) {
        Victim data = Victim.withFirstBatch(spark, format);
        Cluster.Gate gate = new Cluster.Gate(Files.createDirectory(folder.resolve(format)));

        // The gate stays shut, so only a copy can finish the job.
        assertThat(cluster.outcome(cluster.start(data.appendCommand(1, Victim.pausedId(1, gate)))))
            .isEqualTo("done");

        gate.open();
        assertThat(gate.wasPassedAgain()).isTrue();
        data.append(2);
        data.assertHolds(3);
      }
      cluster.finish();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"JavaSerializer", "KryoSerializer"})
  void theDriverIsKilledBeforeAndAfterTheCommit(String serializer) throws Exception {
    Map<Moment, Victim> victims = new HashMap<>();
    List<Hdfs.Hold> holds = new ArrayList<>();
    try (Cluster cluster = new Cluster(folder, serializer)) {
      for (Moment moment : MOMENTS) {
        Victim data = Victim.withFirstBatch(spark, moment.format);
        victims.put(moment, data);
        holds.add(new Hdfs.Hold(moment.command, data.inside(moment.path)));
        cluster.start(data.appendCommand(1, "id"));
      }
      Patience.until(
          "every write reaches its moment", () -> holds.stream().allMatch(Hdfs.Hold::isReached));
      cluster.driver.kill();
    } finally {
      holds.forEach(Hdfs.Hold::close);
    }

    victims.forEach(
        (moment, data) -> {
          int batches = moment.committed ? 2 : 1;
          data.assertHolds(batches);
          data.append(batches);
          data.assertHolds(batches + 1);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance"})
  void aConversionThatIsKilledLeavesItsOldTarget(String format) throws Exception {
    Victim data = Victim.withFirstBatch(spark, format);
    List<String> command =
        List.of(
            "io.tensorlane.cli.Main", "convert", "--sample", data.path(), "--mode", "overwrite");

    try (Hdfs.Hold hold =
            new Hdfs.Hold("create", data.parent().toUri().getPath() + "/.*/(part-|data/).*");
        RunningJvm convert = Jvm.start(folder, List.of(Jvm.FULL_JAR), command)) {
      Patience.until("it writes a data file", hold::isReached);
      convert.kill();
    }

    data.assertHolds(1);
    assertThat(Jvm.run(folder, List.of(Jvm.FULL_JAR), command).err()).contains("Wrote 1,000 rows");
    assertThat(spark.read().format(format).load(data.path()).count()).isEqualTo(1000);
  }
}
