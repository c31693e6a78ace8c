package io.tensorlane.lance;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.support.Hdfs;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class HdfsTableTest extends RemoteTableTests {
  private Path parent;
  private Path table;

  @BeforeEach
  void makeFolder() throws IOException {
    parent = Hdfs.folder();
    table = new Path(parent, "my täble+100%.lance");
  }

  @Override
  protected String path() {
    return table.toString();
  }

  @Test
  void aPathWithoutASchemeIsOnTheDefaultFileSystem() throws IOException {
    spark.conf().set("fs.defaultFS", Hdfs.files().getUri().toString());
    writer("SELECT 1L AS id").save(table.toUri().getPath());
    assertThat(ids(load())).containsExactly(1L);
  }

  @Test
  void viewfsReachesTheSameTable() {
    String view = mount(parent.toString());
    writer("SELECT 1L AS id").save(view + "/t.lance");
    writer("SELECT 2L AS id").mode(SaveMode.Append).save(parent + "/t.lance");
    writer("SELECT 3L AS id").mode(SaveMode.Append).save(view + "/t.lance");
    assertThat(ids(reader().load(view + "/t.lance"))).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aMountWhoseRenameIsNotAtomicIsReadOnly() {
    writer("SELECT 1L AS id").save(folder + "/t.lance");
    String view = mount(folder.toUri().toString()) + "/t.lance";
    assertThat(
            messages(
                catchThrowable(() -> writer("SELECT 2L AS id").mode(SaveMode.Append).save(view))))
        .contains("racing commits could be lost");
    assertThat(ids(reader().load(view))).containsExactly(1L);
  }

  @Test
  void anotherUserGetsHadoopsRefusal() throws Exception {
    append("SELECT 1L AS id");
    assertThat(load().collectAsList()).hasSize(1);
    assertThat(asGuest(() -> spark.sql("CREATE TABLE lance.`" + parent + "/new.lance` (id INT)")))
        .contains("Permission denied: user=guest, access=WRITE");

    // This JVM has the manifest in memory by now.
    Hdfs.files()
        .setPermission(
            Hdfs.files().globStatus(new Path(table, "_versions/*.manifest"))[0].getPath(),
            new FsPermission("600"));
    assertThat(asGuest(this::load))
        .contains("Permission denied: user=guest, access=READ", path())
        .doesNotContain("127.0.0.1/", "s3://");
    Hdfs.files().setPermission(parent, new FsPermission("700"));
    assertThat(asGuest(this::load)).contains("Permission denied: user=guest, access=EXECUTE");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 24})
  void aFullQuotaIsNamedAndLeavesTheTableAsItWas(int rows) throws Exception {
    writer(noise(1)).save(path());
    long files = Hdfs.files().getContentSummary(table).getFileCount();
    Hdfs.files().setQuota(parent, HdfsConstants.QUOTA_DONT_SET, 1 << 20);
    assertThat(
            messages(catchThrowable(() -> writer(noise(rows)).mode(SaveMode.Append).save(path()))))
        .contains("DiskSpace quota", path());
    assertThat(ids(load())).containsExactly(0L);
    assertThat(Hdfs.files().getContentSummary(table).getFileCount()).isEqualTo(files);
  }

  @Test
  void whatIsMissingIsNamed() throws IOException {
    assertThatThrownBy(this::load).hasMessageContainingAll(path(), "does not exist");
    append("SELECT 1L AS id");
    assertThatThrownBy(() -> reader().load(parent.toString()))
        .hasMessageContaining("is not a Lance table");
    assertThatThrownBy(() -> writer("SELECT 1").save(parent.toString()))
        .hasMessageContaining("holds other files");

    Path data = Hdfs.files().listStatus(new Path(table, "data"))[0].getPath();
    Hdfs.files().delete(data, false);
    assertThat(messages(catchThrowable(load()::collectAsList)))
        .contains(data.getName(), "is missing");
  }

  @Test
  void aFailedJobRemovesItsFiles() throws Exception {
    append("SELECT 0L AS id");
    assertThat(
            messages(
                catchThrowable(
                    () ->
                        writer(
                                "SELECT if(id = 950, raise_error('broken'), id) AS id FROM range(0, 1000, 1, 1)")
                            .option("max_rows_per_file", 300)
                            .mode(SaveMode.Append)
                            .save(path()))))
        .contains("broken");
    assertThat(Hdfs.files().listStatus(new Path(table, "data"))).hasSize(1);
  }

  @Test
  void aJobThatClosesHadoopsClientDoesNoLastingHarm() throws IOException {
    append("SELECT id FROM range(5)");
    Dataset<Row> loaded = load();
    assertThat(ids(loaded)).hasSize(5);
    table.getFileSystem(new Configuration()).close();
    assertThat(ids(loaded)).hasSize(5);
  }

  @Test
  void aReadAsksTheNameNodeOnceForEachFile() throws Exception {
    String written = parent + "/written.lance";
    writer("SELECT id, string(id) AS text, array(id, 1) AS list FROM range(0, 20000, 1, 2)")
        .save(written);
    spark.sql("DELETE FROM lance.`" + written + "` WHERE id = 7");
    // Nothing of the table is in memory under its new name.
    Hdfs.files().rename(new Path(written), table);

    long start = System.nanoTime();
    List<Hdfs.Request> requests =
        Hdfs.requestsDuring(() -> assertThat(load().collectAsList()).hasSize(19999));

    Map<String, List<Hdfs.Request>> byFile =
        requests.stream()
            .filter(request -> request.path().matches(".*/(data|_deletions|_checksums)/.*"))
            .collect(groupingBy(Hdfs.Request::path));
    // Two data files, a deletion file, and their checksums.
    assertThat(byFile.values())
        .hasSize(6)
        .allSatisfy(own -> assertThat(own).hasSizeLessThanOrEqualTo(Hdfs.mostOpeningsSince(start)));
  }

  private String mount(String target) {
    String name = "view" + UUID.randomUUID();
    spark.conf().set("fs.viewfs.mounttable." + name + ".link./data", target);
    return "viewfs://" + name + "/data";
  }

  private static String asGuest(Runnable work) {
    return UserGroupInformation.createUserForTesting("guest", new String[] {"guests"})
        .doAs((PrivilegedAction<String>) () -> messages(catchThrowable(work::run)));
  }

  /** Under another path it has another mount, as it has in another JVM. */
  @Test
  void aBranchFindsTheFilesOfMainWhereverTheTableIs() throws IOException {
    append("SELECT 1L AS id");
    sql("ALTER TABLE $t CREATE BRANCH dev");
    Path moved = new Path(parent, "moved.lance");
    assertThat(Hdfs.files().rename(table, moved)).isTrue();
    table = moved;
    sql("INSERT INTO $t.branch_dev VALUES (2)");
    assertThat(ids(sql("SELECT * FROM $t.branch_dev"))).containsExactly(1L, 2L);
  }
}
