package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.io.Serializable;
import java.time.Instant;

/** One state of a table. The time tells it from a later table at the same path. */
public record TableVersion(TableLocation location, long number, Instant committedAt)
    implements Serializable {
  @Override
  public String toString() {
    return location + " at version " + number;
  }
}
