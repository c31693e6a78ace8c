package io.tensorlane.shipped;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A process that a test has started. Closing it ends what is left of it and of its children. */
final class RunningJvm implements AutoCloseable {
  private final Path out;
  private final Path err;
  private final Process process;

  RunningJvm(ProcessBuilder command, Path folder) throws IOException {
    out = Files.createTempFile(folder, "jvm", ".out");
    err = Files.createTempFile(folder, "jvm", ".err");
    process =
        command
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
  }

  void send(String line) throws IOException {
    Writer input = process.outputWriter(UTF_8);
    input.write(line + "\n");
    input.flush();
  }

  /** Waits for a line of output that has this prefix, and gives the rest of it. */
  String lineAfter(String prefix) throws Exception {
    Callable<Optional<String>> line =
        () ->
            Stream.of(Files.readString(out).split("(?<=\n)"))
                .filter(text -> text.startsWith(prefix) && text.endsWith("\n"))
                .findFirst();
    Patience.until("the JVM prints " + prefix, () -> !process.isAlive() || line.call().isPresent());
    assertThat(line.call()).as(Files.readString(err)).isPresent();
    return line.call().orElseThrow().substring(prefix.length()).strip();
  }

  /** Ends its input, and demands that it and its children exit by themselves. */
  Jvm.Result finish() throws Exception {
    try (RunningJvm ended = this) {
      List<ProcessHandle> children = process.descendants().toList();
      process.getOutputStream().close();
      Patience.until("the JVM exits by itself", () -> !ended.process.isAlive());
      awaitExit(children);
      return new Jvm.Result(process.exitValue(), Files.readString(out), Files.readString(err));
    }
  }

  /** Kills it without warning, and demands that its children exit by themselves. */
  void kill() throws Exception {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().waitFor();
    awaitExit(children);
  }

  void killChild(long pid) {
    assertThat(
            process
                .descendants()
                .filter(child -> child.pid() == pid)
                .findAny()
                .orElseThrow()
                .destroyForcibly())
        .isTrue();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }

  private static void awaitExit(List<ProcessHandle> children) throws Exception {
    try {
      // An orphan that has exited but is yet to be reaped has no command.
      Patience.until(
          "every executor exits by itself",
          () ->
              children.stream()
                  .noneMatch(child -> child.isAlive() && child.info().command().isPresent()));
    } finally {
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
