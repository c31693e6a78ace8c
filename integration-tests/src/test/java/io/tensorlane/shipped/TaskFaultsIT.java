package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.support.Hdfs;
import io.tensorlane.support.LocalSparkTest;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that the driver outlives, on one cluster for each serializer. */
@Tag("long")
@ParameterizedClass
@ValueSource(strings = {"JavaSerializer", "KryoSerializer"})
class TaskFaultsIT extends LocalSparkTest {
  @TempDir static Path home;
  private static Cluster cluster;

  @Parameter String serializer;
  private Cluster.Gate gate;

  @BeforeParameterizedClassInvocation
  static void startCluster(String serializer) throws Exception {
    cluster = new Cluster(Files.createDirectory(home.resolve(serializer)), serializer);
  }

  @AfterParameterizedClassInvocation(injectArguments = false)
  static void everyJvmExitsByItself() throws Exception {
    cluster.finish();
  }

  @BeforeEach
  void makeGate() {
    gate = new Cluster.Gate(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance"})
  void anExecutorIsKilledInARead(String format) throws Exception {
    Victim data = Victim.withFirstBatch(spark, format);
    String read = cluster.start(data.digestCommand(Victim.pausedId(0, gate)));

    cluster.driver.killChild(gate.awaitTask());

    assertThat(cluster.outcome(read)).isEqualTo("done " + data.expectedDigest(1));
    assertThat(gate.wasPassedAgain()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance"})
  void anExecutorIsKilledInAWrite(String format) throws Exception {
    Victim data = Victim.withFirstBatch(spark, format);
    String write = cluster.start(data.appendCommand(1, Victim.pausedId(1, gate)));

    cluster.driver.killChild(gate.awaitTask());

    assertThat(cluster.outcome(write)).isEqualTo("done");
    data.assertHolds(2);
  }

  @Test
  void anExecutorIsKilledInAnUpdate() throws Exception {
    Victim data = Victim.withFirstBatch(spark, "lance");
    String update =
        cluster.start(
            "sql",
            "UPDATE lance.`%s` SET id = %s + %d"
                .formatted(data.path(), Victim.pausedId(0, gate), Victim.BATCH_ROWS));

    cluster.driver.killChild(gate.awaitTask());

    assertThat(cluster.outcome(update)).isEqualTo("done");
    assertThat(cluster.outcome(cluster.start(data.digestCommand("id - " + Victim.BATCH_ROWS))))
        .isEqualTo("done " + data.expectedDigest(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance"})
  void aWriteIsCancelled(String format) throws Exception {
    Victim data = Victim.withFirstBatch(spark, format);
    String write = cluster.start(data.appendCommand(1, Victim.pausedId(1, gate)));
    gate.awaitTask();

    cluster.start("cancel", write);

    assertThat(cluster.outcome(write)).startsWith("failed").contains("cancelled");
    data.assertHolds(1);
    assertAnotherTryCompletes(data);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance"})
  void aSpaceQuotaIsExceeded(String format) throws Exception {
    Victim data = Victim.withFirstBatch(spark, format);
    long used = Hdfs.files().getContentSummary(data.parent()).getSpaceConsumed();
    Hdfs.files().setQuota(data.parent(), HdfsConstants.QUOTA_DONT_SET, used + (3 << 20));

    assertThat(cluster.outcome(cluster.start(data.appendCommand(1, "id"))))
        .startsWith("failed")
        .contains("DiskSpace quota");

    data.assertHolds(1);
    Hdfs.files().setQuota(data.parent(), HdfsConstants.QUOTA_DONT_SET, HdfsConstants.QUOTA_RESET);
    assertAnotherTryCompletes(data);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tfrecord", "lance"})
  void theDataNodeRestartsUnderAReadAndAWrite(String format) throws Exception {
    Victim data = Victim.withFirstBatch(spark, format);
    Cluster.Gate readGate = new Cluster.Gate(Files.createDirectory(folder.resolve("read")));
    String read = cluster.start(data.digestCommand(Victim.pausedId(0, readGate)));
    readGate.awaitTask();
    String write = cluster.start(data.appendCommand(1, Victim.pausedId(1, gate)));
    gate.awaitTask();

    Hdfs.restartDataNode();
    readGate.open();
    gate.open();

    assertThat(cluster.outcome(read)).isEqualTo("done " + data.expectedDigest(1));
    assertThat(cluster.outcome(write)).isEqualTo("done");
    data.assertHolds(2);
  }

  private static void assertAnotherTryCompletes(Victim data) throws Exception {
    assertThat(cluster.outcome(cluster.start(data.appendCommand(1, "id")))).isEqualTo("done");
    data.assertHolds(2);
  }
}
