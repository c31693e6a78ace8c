package io.tensorlane.lance.storage.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tensorlane.support.Hdfs;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@Timeout(120)
class OpenFilesTest {
  /** Shows the streams that were opened. */
  private static class Watched extends FilterFileSystem {
    final List<FSDataInputStream> streams = new CopyOnWriteArrayList<>();

    Watched(FileSystem files) {
      super(files);
      setConf(files.getConf());
    }

    @Override
    public FSDataInputStream open(Path path, int bufferBytes) throws IOException {
      FSDataInputStream stream = super.open(path, bufferBytes);
      streams.add(stream);
      return stream;
    }

    long stillOpen() {
      return streams.stream().filter(in -> catchThrowable(in::available) == null).count();
    }
  }

  private final List<Runnable> expiries = new CopyOnWriteArrayList<>();
  private final OpenFiles cache = new OpenFiles(expiries::add);
  private Watched client;
  private Path path;

  @BeforeEach
  void writeAFile() throws IOException {
    client = new Watched(Hdfs.files());
    path = new Path(Hdfs.folder(), "file");
    write("first");
  }

  @Test
  void oneOpeningServesAllReadsUntilItsTimeIsUp() throws Exception {
    assertThat(
            Hdfs.requestsDuring(
                () -> assertThat(List.of(read(), read(), read())).containsOnly("first")))
        .extracting(Hdfs.Request::command)
        .containsExactly("open");

    write("second");
    expiries.forEach(Runnable::run);
    assertThat(client.stillOpen()).isZero();
    assertThat(read()).isEqualTo("second");
  }

  @Test
  void anIdleFileClosesByItself() throws Exception {
    new OpenFiles().reuse(client, path).close();
    while (client.stillOpen() > 0) {
      Thread.sleep(100);
    }
    assertThat(client.streams).hasSize(1);
  }

  @Test
  void aReaderKeepsItsStreamWhateverTheOthersDo() throws IOException {
    try (OpenFile reading = cache.reuse(client, path)) {
      OpenFile other = cache.reuse(client, path);
      other.close();
      other.close();
      cache.forgetAll();
      expiries.forEach(Runnable::run);
      assertThat(textOf(reading)).isEqualTo("first");
    }
    assertThat(client.stillOpen()).isZero();
  }

  @Test
  void openingAnewSeesWhatAnotherProcessDid() throws IOException {
    read();
    write("second");
    try (OpenFile file = cache.openAnew(client, path)) {
      assertThat(file.from(2).readAllBytes()).asString(UTF_8).isEqualTo("cond");
    }
    assertThat(read()).isEqualTo("second");
    assertThat(client.streams).hasSize(2);

    Hdfs.files().delete(path, false);
    assertThatThrownBy(() -> cache.openAnew(client, path))
        .isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(this::read).isInstanceOf(FileNotFoundException.class);
    assertThat(client.stillOpen()).isZero();

    write("third");
    assertThat(read()).isEqualTo("third");
  }

  @Test
  void aFileThatIsReplacedWhileItIsOpenedIsNotKept() throws Exception {
    CompletableFuture<Boolean> opened = new CompletableFuture<>();
    CompletableFuture<Boolean> replaced = new CompletableFuture<>();
    client =
        new Watched(Hdfs.files()) {
          @Override
          public FSDataInputStream open(Path file, int bufferBytes) throws IOException {
            FSDataInputStream stream = super.open(file, bufferBytes);
            opened.complete(true);
            replaced.join();
            return stream;
          }
        };
    FutureTask<OpenFile> early = new FutureTask<>(() -> cache.reuse(client, path));
    new Thread(early).start();
    opened.join();
    write("second");
    cache.forget(path);
    replaced.complete(true);
    early.get().close();

    assertThat(client.stillOpen()).isZero();
    assertThat(read()).isEqualTo("second");
  }

  @Test
  void onlyTheLatestFilesStayOpen() throws IOException {
    List<FSDataInputStream> streams = new ArrayList<>();
    for (int i = 0; i < OpenFiles.MAX_FILES + 3; i++) {
      Watched own = new Watched(Hdfs.files());
      cache.reuse(own, path).close();
      streams.addAll(own.streams);
    }
    client.streams.addAll(streams);

    assertThat(client.stillOpen()).isEqualTo(OpenFiles.MAX_FILES);
    assertThatThrownBy(streams.get(2)::available).hasMessageContaining("closed");
  }

  @Test
  void aStreamOfAnotherFileSystemIsNotShared(@TempDir java.nio.file.Path folder)
      throws IOException {
    client = new Watched(FileSystem.getLocal(new Configuration()).getRaw());
    path = new Path(Files.writeString(folder.resolve("file"), "local").toUri());

    assertThat(List.of(read(), read())).containsOnly("local");
    assertThat(client.streams).hasSize(2);
    assertThat(client.stillOpen()).isZero();
  }

  private void write(String text) throws IOException {
    try (OutputStream out = Hdfs.files().create(path, /* overwrite= */ true)) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private String read() throws IOException {
    try (OpenFile file = cache.reuse(client, path)) {
      return textOf(file);
    }
  }

  private static String textOf(OpenFile file) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    file.copy(0, file.length(), () -> out);
    return out.toString(UTF_8);
  }
}
