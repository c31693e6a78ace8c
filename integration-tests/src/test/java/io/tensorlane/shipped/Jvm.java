package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A JVM with Spark on its class path, and nothing of this project but what a test adds. */
final class Jvm {
  static final Path FULL_JAR = jar("tensorlane-");
  static final Path TFRECORD_JAR = jar("tensorlane-tfrecord-");

  record Result(int exitCode, String out, String err) {}

  private Jvm() {}

  static Result run(Path folder, List<Path> extraClasspath, List<String> arguments)
      throws Exception {
    String classpath =
        Stream.concat(
                extraClasspath.stream().map(Path::toString),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> entry.endsWith(".jar"))
                    .filter(
                        entry ->
                            !Path.of(entry)
                                .getFileName()
                                .toString()
                                .matches(
                                    "(tensorlane|lance|jar-jni|arrow-c-data|arrow-dataset|picocli|tensorflow|protobuf|jspecify|spark-mllib).*")))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + System.getProperty("tensorlane.jvmOptions"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classpath));
    command.addAll(arguments);
    Path out = Files.createTempFile(folder, "jvm", ".out");
    Path err = Files.createTempFile(folder, "jvm", ".err");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("the JVM exits by itself").isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
    }
  }

  /**
   * Runs a job of one class through spark-submit, with Kryo, retries, and the connector in --jars.
   */
  static Result submit(Path folder, Path connector, Class<?> job, String heap) throws Exception {
    String entry = job.getName().replace('.', '/') + ".class";
    try (JarOutputStream jar =
            new JarOutputStream(Files.newOutputStream(folder.resolve("job.jar")));
        InputStream compiled = job.getResourceAsStream("/" + entry)) {
      jar.putNextEntry(new JarEntry(entry));
      compiled.transferTo(jar);
    }
    return run(
        folder,
        List.of(),
        List.of(
            "-Xmx" + heap,
            "org.apache.spark.deploy.SparkSubmit",
            "--master",
            "local[2,2]",
            "--conf",
            "spark.ui.enabled=false",
            "--conf",
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "--jars",
            connector.toString(),
            "--class",
            job.getName(),
            "job.jar"));
  }

  private static Path jar(String prefix) {
    return Path.of(
            System.getProperty("tensorlane.jars"),
            prefix + System.getProperty("tensorlane.jarSuffix"))
        .normalize();
  }
}
