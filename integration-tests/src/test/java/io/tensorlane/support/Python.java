package io.tensorlane.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a script among the test resources, on the Python that {@code -Dtensorlane.python} names. */
public final class Python {
  public static final String PROPERTY = "tensorlane.python";

  /** Spark Connect needs a newer protobuf than TensorFlow allows, and so a Python of its own. */
  public static final String CONNECT = "tensorlane.connectPython";

  private Python() {}

  public static boolean isPresent() {
    return System.getProperty(PROPERTY) != null;
  }

  /** Gives what it prints. */
  public static String run(Path folder, String script, String... arguments) throws Exception {
    return runOn(PROPERTY, folder, script, arguments);
  }

  public static String runOn(String property, Path folder, String script, String... arguments)
      throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty(property),
                Path.of(Python.class.getResource("/" + script).toURI()).toString()));
    command.addAll(List.of(arguments));
    Path errors = Files.createTempFile(folder, "python", ".err");
    Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    return printed.strip();
  }
}
