package io.tensorlane.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;

/** A running {@link Worker}. Closing it ends the JVM and removes its files. */
final class WorkerProcess implements AutoCloseable {
  /** Starts workers with the run's settings. */
  @FunctionalInterface
  interface Starter {
    WorkerProcess start(Contestant contestant, Workload workload, long rows, String heap)
        throws IOException;
  }

  private final Contestant contestant;
  private final Path folder;
  private final Process process;
  private final BufferedReader answers;

  WorkerProcess(
      Contestant contestant,
      Workload workload,
      long rows,
      Path parentFolder,
      List<String> jvmOptions)
      throws IOException {
    this.contestant = contestant;
    this.folder = Files.createTempDirectory(parentFolder, "tensorlane-benchmark");
    List<String> command = javaCommand(Worker.class, contestant.jars(), jvmOptions, folder);
    command.addAll(
        List.of(contestant.format(), workload.name(), Long.toString(rows), folder.toString()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    answers = process.inputReader(UTF_8);
  }

  /** Starts a class of the benchmark with some jars ahead of Spark's. Arguments may be added. */
  static List<String> javaCommand(
      Class<?> main, List<String> jars, List<String> jvmOptions, Path folder) {
    List<String> classpath = new ArrayList<>(jars);
    classpath.add(System.getProperty("java.class.path"));
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(jvmOptions);
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            String.join(File.pathSeparator, classpath),
            main.getName()));
    return command;
  }

  Contestant contestant() {
    return contestant;
  }

  /** The folder that holds what the worker stores. */
  Path folder() {
    return folder;
  }

  /** Confines all threads to some cores, such as {@code 0,1}. It needs Linux's taskset. */
  void pinTo(String cores) throws IOException {
    Process taskset =
        new ProcessBuilder(
                "taskset",
                "--all-tasks",
                "--cpu-list",
                "--pid",
                cores,
                Long.toString(process.pid()))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (taskset.onExit().join().exitValue() != 0) {
      throw new IOException("taskset failed; its error is above");
    }
  }

  double ask(String command) throws IOException {
    process.getOutputStream().write((command + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    for (String line = answers.readLine(); line != null; line = answers.readLine()) {
      if (line.startsWith(Worker.ANSWER)) {
        return Double.parseDouble(line.substring(Worker.ANSWER.length()));
      }
    }
    throw new IOException(
        "%s failed at '%s'; its error is above".formatted(contestant.name(), command));
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join().destroyForcibly();
    FileUtil.fullyDelete(folder.toFile());
  }
}
