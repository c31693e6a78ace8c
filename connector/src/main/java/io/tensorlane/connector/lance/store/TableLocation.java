package io.tensorlane.connector.lance.store;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;

/**
 * Where a table is, and how to get there. Equal ones may share an open table. Its text holds no
 * credential.
 */
public sealed interface TableLocation extends Serializable
    permits LocalLocation, HadoopLocation, ObjectStoreLocation {
  /** What to give the SDK, in this JVM. */
  record Address(String uri, Map<String, String> storageOptions) {
    @Override
    public String toString() {
      return uri;
    }
  }

  Address address();

  /** Empty on an object store, which only Lance can reach. */
  Optional<TableFolder> folder();

  /** A message of Lance's in the user's terms, and without secrets. */
  String explain(String message);
}
