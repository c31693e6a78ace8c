package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.support.Python;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Ref;

/** Python's lance and the bare SDK, working on a table beside us. */
@EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
class OtherClientsTest extends LanceTestBase {
  private String python(String function, String... arguments) throws Exception {
    return Python.run(
        folder,
        "lance_client.py",
        Stream.concat(Stream.of(function, path()), Stream.of(arguments)).toArray(String[]::new));
  }

  @Test
  void aVacuumSparesTheFilesOfABranch() throws Exception {
    append("SELECT id FROM range(0, 4, 1, 2)");
    sql("DELETE FROM $t WHERE id = 1");
    python("branch", "dev");
    writer("SELECT 8L AS id").mode("overwrite").save(path());
    writer("SELECT 9L AS id").mode("overwrite").save(path());

    table().vacuum(Map.of("retain_hours", 0));

    assertThat(python("ids_of_branch", "dev")).isEqualTo("[0, 2, 3, 100]");
    assertThat(ids(load())).containsExactly(9L);
    assertThat(dataFiles()).hasSize(3);
    assertThat(new OtherClient(path()).<List<?>>get(table -> table.tags().list())).isEmpty();
  }

  @Test
  void aTagOnABranchIsNotTakenForMainsVersion() {
    append("SELECT 0L AS id");
    new OtherClient(path())
        .run(
            table -> {
              table.createBranch("dev", Ref.ofMain(1)).close();
            });
    writer("SELECT 7L AS id").option("branch", "dev").mode("append").save(path());
    new OtherClient(path()).run(table -> table.tags().create("tip", Ref.ofBranch("dev", 2)));
    append("SELECT 1L AS id");

    assertThat(ids(reader().option("tag", "tip").load(path()))).containsExactly(0L, 7L);
    assertThat(ids(sql("SELECT * FROM $t VERSION AS OF 'tip'"))).containsExactly(0L, 7L);
    assertThatThrownBy(() -> table().restore("tip")).hasMessageContaining("dev");
    assertThat(latestVersion()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCompactionUnderWayLandsAfterOurAppend(boolean streamed) throws Exception {
    append("SELECT id FROM range(0, 6, 1, 2)");
    String plan = folder.resolve("compaction").toString();
    python("compact_without_commit", plan);
    String source = folder.resolve("source").toString();
    writer("SELECT id FROM range(100, 103, 1, 1)").save(source);

    if (streamed) {
      spark
          .readStream()
          .format("lance")
          .load(source)
          .writeStream()
          .format("lance")
          .trigger(Trigger.AvailableNow())
          .option("checkpointLocation", folder.resolve("checkpoint").toString())
          .start(path())
          .awaitTermination();
    } else {
      writer(reader().load(source)).mode("append").save(path());
    }
    python("commit_compaction", plan);

    assertThat(ids(load())).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 100L, 101L, 102L);
    assertThat(load().select("_fragid").distinct().count()).isEqualTo(2);
  }

  @Test
  void anAppendThatAddsAColumnTakesNoReservedFragmentId() throws Exception {
    append("SELECT id FROM range(0, 6, 1, 2)");
    python("compact_without_commit", folder.resolve("compaction").toString());
    writer("SELECT 100L AS id, 1 AS more").option("mergeSchema", true).mode("append").save(path());
    assertThat(load().where("id = 100").selectExpr("bigint(_fragid)").first().getLong(0))
        .isEqualTo(3);
  }

  @Test
  void aTableWithAnUnknownWriterFeatureCanOnlyBeRead() throws Exception {
    append("SELECT id FROM range(0, 4, 1, 2)");
    append("SELECT 4L AS id");
    python("set_writer_flag", String.valueOf(1L << 40));
    List<Path> files = dataFiles();

    Stream.<ThrowingCallable>of(
            () -> append("SELECT 5L AS id"),
            () -> writer("SELECT 5L AS id").mode("overwrite").save(path()),
            () -> sql("DELETE FROM $t WHERE id = 1"),
            () -> sql("ALTER TABLE $t ADD COLUMN s STRING"),
            () -> table().optimize(Map.of()),
            () -> table().createIndex("id", "BTREE"),
            () -> table().restore(1),
            () -> table().vacuum(Map.of("retain_hours", 0)))
        .forEach(change -> assertThat(messages(catchThrowable(change))).contains("writer flags"));

    assertThat(table().history().count()).isEqualTo(2);
    assertThat(ids(load())).isEqualTo(range(5));
    assertThat(dataFiles()).isEqualTo(files);
  }

  @Test
  void aTablesOwnCleanupSettingHarmsNoBranch() throws Exception {
    append("SELECT 7L AS id");
    python("branch", "dev");
    writer("SELECT 0L AS id").mode("overwrite").save(path());
    new OtherClient(path())
        .run(
            table -> {
              table.tags().create("kept", 1);
              table.updateConfig(
                  Map.of(
                      "lance.auto_cleanup.interval", "1", "lance.auto_cleanup.older_than", "0s"));
              table.tags().delete("kept");
            });
    long versions = table().history().count();
    append("SELECT 1L AS id");
    sql("DELETE FROM $t WHERE id = 0");
    table().restore(latestVersion() - 1);
    assertThat(table().history().count()).isEqualTo(versions + 3);
    table().createIndex("id", "BTREE");
    assertThat(python("ids_of_branch", "dev")).isEqualTo("[7, 100]");
  }
}
