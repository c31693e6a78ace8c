package io.tensorlane.lance.storage;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a table is, and how to get there. Equal ones may share an open table. Its text holds no
 * credential.
 */
public sealed interface TableLocation extends Serializable
    permits LocalLocation, HadoopLocation, S3Location, ObjectStoreLocation {
  /**
   * What to give the SDK, in this JVM.
   *
   * @param server what answers at this address, for as long as anything refers to it
   */
  record Address(String uri, Map<String, String> storageOptions, @Nullable Object server) {
    Address(String uri, Map<String, String> storageOptions) {
      this(uri, storageOptions, null);
    }

    @Override
    public String toString() {
      return uri;
    }
  }

  Address address();

  /** One that means this table in every JVM. A branch's manifest records it for main's files. */
  default Address lastingAddress() {
    return address();
  }

  /** Empty on an object store that only Lance can reach. */
  Optional<TableFolder> folder();

  /** Refuses a place where a commit could be lost, or where a setting would not be honoured. */
  default void requireWritable() {}

  /** A message of Lance's in the user's terms, and without secrets. */
  String explain(String message);
}
