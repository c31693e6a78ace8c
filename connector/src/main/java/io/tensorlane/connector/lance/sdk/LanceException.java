package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.regex.Pattern;

/** A failure inside Lance or its storage, with the table and the action that it concerns. */
public final class LanceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The places in Lance's own source that its messages list. */
  private static final Pattern RUST_PLACE = Pattern.compile(",? (location: )?/\\S+\\.rs:\\d+:\\d+");

  private static final Pattern COLLISION =
      Pattern.compile("Dataset already exists|Failed to commit the transaction after");

  LanceException(String message) {
    super(message);
  }

  static LanceException dropped(TableLocation table) {
    return new LanceException(
        "The Lance table %s, or a new data file of it, was removed during this write, so nothing was committed. A local path must be the same folder on every machine."
            .formatted(table));
  }

  static LanceException conflict(TableVersion scanned, String deed) {
    return new LanceException(
        "Conflict: since this job read %s, another has %s. Nothing was changed. Run it again."
            .formatted(scanned, deed));
  }

  /** Whether the SDK says that a manifest's name was taken, which is also how it reports a 409. */
  static boolean isCollision(Throwable failure) {
    return COLLISION.matcher(String.valueOf(failure.getMessage())).find();
  }

  /** The cause is quoted rather than chained, because its message may hold a secret. */
  static LanceException of(String action, TableLocation table, Throwable cause) {
    String reason =
        RUST_PLACE
            .matcher(cause.getMessage() == null ? cause.toString() : cause.getMessage())
            .replaceAll("");
    LanceException failure =
        new LanceException(
            "Could not %s the Lance table %s: %s".formatted(action, table, table.explain(reason)));
    failure.setStackTrace(cause.getStackTrace());
    return failure;
  }
}
