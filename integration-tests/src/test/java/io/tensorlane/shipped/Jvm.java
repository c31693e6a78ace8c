package io.tensorlane.shipped;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A JVM with Spark on its class path, and nothing of this project but what a test adds. */
final class Jvm {
  static final Path FULL_JAR = jar("tensorlane-");
  static final Path TFRECORD_JAR = jar("tensorlane-tfrecord-");

  static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  record Result(int exitCode, String out, String err) {}

  private Jvm() {}

  static Result run(Path folder, List<Path> extraClasspath, List<String> arguments)
      throws Exception {
    return start(folder, extraClasspath, arguments).finish();
  }

  static RunningJvm start(Path folder, List<Path> extraClasspath, List<String> arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA.toString(),
                "@" + System.getProperty("tensorlane.jvmOptions"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + temporaryFolder(),
                "-cp",
                classpath(extraClasspath)));
    command.addAll(arguments);
    ProcessBuilder jvm = new ProcessBuilder(command);
    // A local cluster starts its executors from there.
    jvm.environment().put("SPARK_HOME", folder.toString());
    jvm.environment().put("SPARK_SCALA_VERSION", "none");
    return new RunningJvm(jvm, folder);
  }

  /**
   * Runs a job of one class through spark-submit, with Kryo, retries, and the connector in --jars.
   */
  static Result submit(Path folder, Path connector, Class<?> job, String heap) throws Exception {
    return submit(folder, connector, job, heap, List.of("spark.master=local[2,2]"), List.of())
        .finish();
  }

  /** With two executor JVMs, whose logs lie under the folder. */
  static RunningJvm submitToCluster(
      Path folder, Class<?> job, List<String> settings, List<String> arguments) throws Exception {
    Files.createDirectories(folder.resolve("jars"));
    List<String> cluster =
        List.of(
            "spark.master=local-cluster[2,1,1024]",
            "spark.task.maxFailures=1",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=3m",
            "spark.executor.extraClassPath=" + classpath(List.of()),
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC \"-Djava.io.tmpdir="
                + temporaryFolder()
                + "\"");
    return submit(
        folder,
        FULL_JAR,
        job,
        "1g",
        Stream.concat(cluster.stream(), settings.stream()).toList(),
        arguments);
  }

  private static RunningJvm submit(
      Path folder,
      Path connector,
      Class<?> job,
      String heap,
      List<String> settings,
      List<String> arguments)
      throws Exception {
    String entry = job.getName().replace('.', '/') + ".class";
    try (JarOutputStream jar =
            new JarOutputStream(Files.newOutputStream(folder.resolve("job.jar")));
        InputStream compiled = job.getResourceAsStream("/" + entry)) {
      jar.putNextEntry(new JarEntry(entry));
      compiled.transferTo(jar);
    }
    List<String> command =
        new ArrayList<>(List.of("-Xmx" + heap, "org.apache.spark.deploy.SparkSubmit"));
    Stream.concat(
            Stream.of(
                "spark.ui.enabled=false",
                "spark.serializer=org.apache.spark.serializer.KryoSerializer"),
            settings.stream())
        .forEach(setting -> command.addAll(List.of("--conf", setting)));
    command.addAll(List.of("--jars", connector.toString(), "--class", job.getName(), "job.jar"));
    command.addAll(arguments);
    return start(folder, List.of(), command);
  }

  private static String classpath(List<Path> extraClasspath) {
    return Stream.concat(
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
  }

  /** In the build's folder, because a JVM that is killed leaves Lance's library behind. */
  private static Path temporaryFolder() throws IOException {
    return Files.createDirectories(Path.of("child-tmp").toAbsolutePath());
  }

  private static Path jar(String prefix) {
    return Path.of(
            System.getProperty("tensorlane.jars"),
            prefix + System.getProperty("tensorlane.jarSuffix"))
        .normalize();
  }
}
