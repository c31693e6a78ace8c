package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/tensorlane} in a checkout that Maven has built, on a stand-in for Java. */
class LauncherIT {
  private static final String PREPARING = "Preparing a faster start";
  private static final String USES_ARCHIVE = "-XX:SharedArchiveFile=";

  /** It prints its arguments, and runs $WHILE_ARCHIVING before it finishes an archive. */
  private static final String JAVA =
      """
      #!/usr/bin/env bash
      case $1 in
        -version) printf 'openjdk version "17.0.1"\\nServer VM (build %s)\\n' "${BUILD:-1}" >&2 ;;
        -XX:ArchiveClassesAtExit=*) echo classes >"${1#*=}" && eval "${WHILE_ARCHIVING:-}" ;;
        *) echo "$@" ;;
      esac
      """;

  @TempDir Path folder;

  private Path root;
  private Path jar;

  @BeforeEach
  void layOutACheckout() throws IOException {
    root = folder.resolve("my checkout");
    Path bin = Files.createDirectories(root.resolve("bin"));
    Path shipped = Path.of(System.getProperty("tensorlane.jvmOptions")).getParent();
    for (String script : List.of("tensorlane", "build-when-needed.sh", "class-archive.sh")) {
      Files.copy(shipped.resolve(script), bin.resolve(script), StandardCopyOption.COPY_ATTRIBUTES);
    }
    assertThat(Files.writeString(bin.resolve("java"), JAVA).toFile().setExecutable(true)).isTrue();
    for (String source : List.of("cli/src/main", "connector/src/spark4")) {
      Files.createDirectories(root.resolve(source));
    }
    Files.createDirectories(root.resolve("bundle/target/spark4"));
    for (String file :
        List.of(
            "pom.xml",
            "cli/pom.xml",
            "bundle/target/tensorlane-tfrecord-spark4_1.jar",
            "bundle/target/tensorlane-spark4_1.jar",
            "bundle/target/spark4/classpath.txt")) {
      Files.createFile(root.resolve(file));
    }
    jar = root.resolve("bundle/target/tensorlane-spark4_1.jar");
    age(jar, Duration.ofHours(1));
  }

  @Test
  void archivesTheClassesOnceForEachJarAndEachJava() throws Exception {
    Jvm.Result first = launch(Map.of());
    assertThat(first.err()).contains(PREPARING);
    assertThat(first.out()).contains(USES_ARCHIVE + archives().get(0)).endsWith(" convert a b\n");
    assertThat(launch(Map.of())).isEqualTo(new Jvm.Result(0, first.out(), ""));

    age(archives().get(0), Duration.ofHours(2));
    assertThat(launch(Map.of())).isEqualTo(first);

    Jvm.Result otherJava = launch(Map.of("BUILD", "2"));
    assertThat(otherJava.out()).contains(USES_ARCHIVE).isNotEqualTo(first.out());
    assertThat(archives()).hasSize(2).allMatch(Files::isRegularFile);
  }

  @Test
  void anArchiveThatWasCutShortIsMadeAgain() throws Exception {
    Jvm.Result first = launch(Map.of());
    Files.writeString(archives().get(0), "cla");

    assertThat(launch(Map.of())).isEqualTo(first);
    assertThat(archives().get(0)).hasContent("classes");
  }

  @Test
  void aFailureToArchiveCostsOneAttemptADay() throws Exception {
    assertThat(launch(Map.of("WHILE_ARCHIVING", "exit 1")).out()).doesNotContain(USES_ARCHIVE);
    Jvm.Result next = launch(Map.of());
    assertThat(next.err()).isEmpty();
    assertThat(next.out()).doesNotContain(USES_ARCHIVE);
    assertThat(archives()).singleElement().satisfies(lock -> assertThat(lock).isEmptyDirectory());

    age(archives().get(0), Duration.ofHours(25));
    assertThat(launch(Map.of()).out()).contains(USES_ARCHIVE);
  }

  @Test
  void aCommandThatStartsMeanwhileRunsWithoutTheArchive() throws Exception {
    Jvm.Result first =
        launch(
            Map.of(
                "WHILE_ARCHIVING",
                "WHILE_ARCHIVING= \"$JAVA_HOME/bin/tensorlane\" show c &>second"));

    assertThat(first.out()).contains(USES_ARCHIVE);
    assertThat(folder.resolve("second"))
        .content()
        .endsWith(" show c\n")
        .doesNotContain(PREPARING, USES_ARCHIVE);
  }

  @Test
  void anInterruptedAttemptLeavesNothing() throws Exception {
    Jvm.Result interrupted = start(Map.of("WHILE_ARCHIVING", "kill -TERM $PPID; exec sleep 60"));

    assertThat(interrupted.exitCode()).isNotZero();
    assertThat(interrupted.out()).isEmpty();
    assertThat(archives()).isEmpty();
  }

  private Jvm.Result launch(Map<String, String> variables) throws Exception {
    Jvm.Result result = start(variables);
    assertThat(result.exitCode()).as(result.err()).isZero();
    return result;
  }

  private Jvm.Result start(Map<String, String> variables) throws Exception {
    ProcessBuilder command = new ProcessBuilder(root + "/bin/tensorlane", "convert", "a", "b");
    command.environment().put("JAVA_HOME", root.toString());
    command.environment().putAll(variables);
    return new RunningJvm(command, folder).finish();
  }

  private List<Path> archives() throws IOException {
    try (Stream<Path> files = Files.list(jar.resolveSibling("spark4"))) {
      return files
          .filter(file -> file.getFileName().toString().matches(".*\\.jsa(\\.new)?"))
          .toList();
    }
  }

  private static void age(Path file, Duration age) throws IOException {
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
  }
}
