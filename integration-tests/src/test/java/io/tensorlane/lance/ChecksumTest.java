package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.api.LanceFiles;
import io.tensorlane.support.Python;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class ChecksumTest extends LanceTestBase {
  private static final String ROWS =
      "SELECT id, md5(string(id)) AS text, sequence(0, id % 5) AS list FROM range(0, 300, 1, 1)";

  private final Random random = new Random(1);

  @Test
  void aReadRefusesAnyFlippedBitOfTheMetadata() throws IOException {
    append(ROWS);
    Path file = dataFiles().get(0);
    byte[] sound = Files.readAllBytes(file);
    ByteBuffer bytes = ByteBuffer.wrap(sound).order(ByteOrder.LITTLE_ENDIAN);
    int schema = (int) bytes.getLong((int) bytes.getLong(sound.length - 24));
    for (int at = schema; at < sound.length; at += 1 + (sound.length - schema) / 25) {
      flip(file, sound, at);
      assertThat(messages(catchThrowable(load()::collectAsList)))
          .contains(file.toString(), "metadata does not match its checksum");
    }
    Files.write(file, sound);
    assertSameRows(load(), spark.sql(ROWS));
  }

  @Test
  void theCheckFindsAFlippedBitAnywhere() throws IOException {
    append(ROWS);
    append(ROWS);
    assertThat(check()).isEqualTo(new LanceFiles.Check(2, 0, List.of()));
    Path file = dataFiles().get(0);
    byte[] sound = Files.readAllBytes(file);
    for (int step = 0; step <= 25; step++) {
      flip(file, sound, (sound.length - 1) * step / 25);
      assertThat(check().faults()).singleElement().asString().contains(file + ": ", "checksum");
    }
  }

  @Test
  void anIndexedSearchIsChecked() throws IOException {
    writer("SELECT id, array(float(id), 1f) AS v FROM range(0, 300, 1, 1)")
        .option("vectorColumns", "v:2")
        .save(path());
    table().createIndex("v", "IVF_FLAT", Map.of("num_partitions", 2));
    Path file = dataFiles().get(0);
    byte[] sound = Files.readAllBytes(file);
    flip(file, sound, sound.length - 100);
    assertThat(
            messages(
                catchThrowable(
                    () -> table().vectorSearch("v").nearestTo(new float[] {1, 1}).collectAsList())))
        .contains(file.toString(), "does not match its checksum");
  }

  @Test
  void aDamagedChecksumIsNamedAndAMissingOneIsNoFault() throws IOException {
    append(ROWS);
    Path checksum = Path.of(path(), "_checksums", namesIn("_checksums").get(0));
    byte[] sound = Files.readAllBytes(checksum);
    for (int at = 0; at < sound.length; at += 5) {
      flip(checksum, sound, at);
      assertThat(check().faults()).singleElement().asString().contains(checksum.toString());
    }
    Files.write(checksum, new byte[0]);
    assertThat(messages(catchThrowable(load()::collectAsList)))
        .contains(checksum.toString(), "checksum file is damaged", "delete it");

    Files.delete(checksum);
    assertThat(check()).isEqualTo(new LanceFiles.Check(0, 1, List.of()));
    assertSameRows(load(), spark.sql(ROWS));
  }

  @Test
  void aChecksumLivesAsLongAsItsFile() throws IOException {
    append(ROWS);
    table().createTag("first");
    append(ROWS);
    table().addColumns(load().selectExpr("_rowaddr", "id * 2 AS twice"));
    table().optimize();
    sql("UPDATE $t SET twice = 0");
    assertThat(
            catchThrowable(
                () ->
                    writer(
                            "SELECT if(id < 90, id, raise_error('no')) AS id FROM range(0, 99, 1, 1)")
                        .option("max_rows_per_file", 10)
                        .mode(SaveMode.Overwrite)
                        .save(path())))
        .isNotNull();
    assertOneChecksumForEachOf(6);
    table().vacuum(Map.of("retain_hours", 0));
    assertOneChecksumForEachOf(2);
    table().deleteTag("first");
    table().vacuum(Map.of("retain_hours", 0));
    assertOneChecksumForEachOf(1);
    assertThat(check()).isEqualTo(new LanceFiles.Check(1, 0, List.of()));
  }

  @Test
  @EnabledIfSystemProperty(named = Python.PROPERTY, matches = ".+")
  void pythonsCleanupLosesNoneAndOursRemovesWhatItLeaves() throws Exception {
    append(ROWS);
    writer(ROWS).mode(SaveMode.Overwrite).save(path());
    assertThat(Python.run(folder, "lance_files.py", "clean_up", path())).isEqualTo("300");
    assertThat(check()).isEqualTo(new LanceFiles.Check(1, 0, List.of()));
    table().vacuum(Map.of("retain_hours", 0));
    assertOneChecksumForEachOf(1);
  }

  private void assertOneChecksumForEachOf(int files) throws IOException {
    assertThat(namesIn("_checksums"))
        .hasSize(files)
        .isEqualTo(namesIn("data").stream().map(name -> name + ".crc32c").toList());
  }

  private LanceFiles.Check check() {
    return LanceFiles.check(spark, path(), Map.of());
  }

  private List<String> namesIn(String subfolder) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(path(), subfolder))) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  private void flip(Path file, byte[] sound, int at) throws IOException {
    byte[] damaged = sound.clone();
    damaged[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
    Files.write(file, damaged);
  }
}
