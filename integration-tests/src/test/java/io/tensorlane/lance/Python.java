package io.tensorlane.lance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a function of {@code lance_peer.py}, on the Python that {@code -Dtensorlane.python} names.
 */
final class Python {
  static final String PROPERTY = "tensorlane.python";

  private Python() {}

  static boolean isPresent() {
    return System.getProperty(PROPERTY) != null;
  }

  /** Gives what it prints. */
  static String run(Path folder, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty(PROPERTY),
                Path.of(Python.class.getResource("/lance_peer.py").toURI()).toString()));
    command.addAll(List.of(arguments));
    Path errors = Files.createTempFile(folder, "python", ".err");
    Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    return printed.strip();
  }
}
