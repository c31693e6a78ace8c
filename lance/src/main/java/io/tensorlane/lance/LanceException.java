package io.tensorlane.lance;

import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A failure inside Lance or its storage. */
public final class LanceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The places in Lance's own source that its messages list. */
  private static final Pattern RUST_PLACE = Pattern.compile(",? (location: )?/\\S+\\.rs:\\d+:\\d+");

  public LanceException(String message) {
    super(message);
  }

  public static LanceException dropped(TableHandle table) {
    return new LanceException(
        "The Lance table %s, or a new data file of it, was removed during this write, so nothing was committed. A local path must be the same folder on every machine."
            .formatted(table));
  }

  /** The cause is quoted rather than chained, because its message may hold a secret. */
  public static LanceException of(String action, TableHandle table, Throwable cause) {
    return of(
        "Could not %s the Lance table %s".formatted(action, table),
        cause,
        table.location()::explain);
  }

  /** The function takes the secrets out of the cause's message. */
  public static LanceException of(String what, Throwable cause, UnaryOperator<String> explain) {
    String reason =
        RUST_PLACE
            .matcher(cause.getMessage() == null ? cause.toString() : cause.getMessage())
            .replaceAll("");
    LanceException failure = new LanceException(what + ": " + explain.apply(reason));
    failure.setStackTrace(cause.getStackTrace());
    return failure;
  }
}
