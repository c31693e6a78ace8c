package io.tensorlane.connector.lance.write;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.Change;
import io.tensorlane.lance.commit.IdempotentWrite;
import io.tensorlane.lance.snapshot.Ref;
import java.util.Map;
import java.util.Optional;

/** The options {@code txnAppId} and {@code txnVersion}, with which a batch write lands once. */
public record WriteId(String application, long version) {
  public static Optional<WriteId> of(Map<String, String> options) {
    Optional<String> application = LanceOptions.TXN_APP_ID.find(options);
    Optional<Long> version = LanceOptions.TXN_VERSION.find(options);
    if (application.isPresent() != version.isPresent()) {
      throw new UsageException(
          "The options txnAppId and txnVersion go together. Give both, or neither.");
    }
    return application.map(id -> new WriteId(id, version.orElseThrow()));
  }

  public boolean hasLandedIn(TableHandle table) {
    return table
        .find(Ref.LATEST)
        .filter(latest -> IdempotentWrite.isIn(latest.schema(), application, version))
        .isPresent();
  }

  Change of(Change rows) {
    return new IdempotentWrite(rows, application, version);
  }
}
