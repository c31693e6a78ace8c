package io.tensorlane.cli.terminal;

import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Finds the words for a failure in the chain of exceptions that Spark wraps it in. */
public final class Failures {
  private static final int MAX_FOREIGN_CHARACTERS = 400;

  private Failures() {}

  /** Whether the command is at fault, and not the data. */
  public static boolean isMistake(Throwable failure) {
    return failure instanceof IllegalArgumentException
        || chain(failure).stream().anyMatch(UsageException.class::isInstance);
  }

  /** Empty for what looks like a bug, which deserves its stack trace. */
  public static Optional<String> describe(Throwable failure) {
    List<Throwable> chain = chain(failure);
    Throwable root = chain.get(chain.size() - 1);
    Optional<Throwable> own =
        chain.stream()
            .filter(cause -> cause.getClass().getName().startsWith("io.tensorlane."))
            .findFirst();
    if (own.isPresent()) {
      return Optional.of(Remedies.addTo(withoutCodes(String.valueOf(own.get().getMessage()))));
    } else if (root instanceof OutOfMemoryError) {
      return Optional.of(
          "the heap is too small. Raise it with TENSORLANE_JAVA_OPTS=-Xmx8g, or with spark-submit's"
              + " --driver-memory and --executor-memory.");
    } else if (String.valueOf(root.getMessage()).startsWith("[UNABLE_TO_INFER_SCHEMA]")) {
      return Optional.of("there are no records at this path.");
    } else if (root.getClass() == RuntimeException.class
        && Stream.of(root.getStackTrace())
            .limit(1)
            .anyMatch(call -> call.getClassName().contains(".GeneratedClass$"))) {
      // How Spark 3.5 reports raise_error and assert_true.
      return Optional.of(brief(root));
    } else if (failure
        instanceof
        IllegalArgumentException) { // How Spark and Hadoop refuse an option, a setting or a path.
      return Optional.of(Remedies.addTo(brief(failure)));
    }
    Optional<Throwable> explained = chain.stream().filter(Failures::explainsItself).findFirst();
    return explained
        .map(
            outer ->
                outer.equals(root) || brief(outer).contains(brief(root))
                    ? brief(outer)
                    : brief(outer) + " " + brief(root))
        .or(() -> Optional.of(brief(root)).filter(Remedies::existFor))
        .map(Remedies::addTo);
  }

  private static boolean explainsItself(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    if (message.startsWith("Job aborted")
        || message.startsWith("[INTERNAL_ERROR")
        || message.startsWith("Exception thrown in awaitResult")) {
      return false;
    }
    return failure instanceof SparkThrowable
        || failure instanceof IOException
        || failure.getClass().getName().startsWith("org.apache.parquet.");
  }

  private static String brief(Throwable failure) {
    String message =
        failure instanceof AnalysisException mistake
            ? mistake.getSimpleMessage()
            : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    String line = withoutCodes(message).strip().lines().findFirst().orElse("");
    return line.length() > MAX_FOREIGN_CHARACTERS
        ? line.substring(0, MAX_FOREIGN_CHARACTERS) + "..."
        : line;
  }

  private static String withoutCodes(String message) {
    return message
        .replaceFirst("(^|(?<=: ))\\[[A-Z_.]{8,}] ", "")
        .replaceFirst("\\s*SQLSTATE: \\w+", "");
  }

  private static List<Throwable> chain(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(100).toList();
  }
}
