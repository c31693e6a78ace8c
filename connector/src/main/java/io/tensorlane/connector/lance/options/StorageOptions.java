package io.tensorlane.connector.lance.options;

import io.tensorlane.lance.storage.s3.S3Options;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The options of an object store. */
public final class StorageOptions {
  private static final String STORAGE_PREFIX = "storage.";
  static final List<String> BARE_STORAGE =
      List.of(
          "endpoint",
          "region",
          "access_key_id",
          "secret_access_key",
          "session_token",
          "aws_allow_http");

  private StorageOptions() {}

  /** Whether the option is one of an object store's, and so may be a secret. */
  public static boolean isStorage(String key) {
    Map<String, String> plain = SecretOptions.reveal(Map.of(key, ""));
    return !storage(plain).isEmpty()
        || plain.keySet().stream().anyMatch(name -> name.startsWith("fs.s3a."));
  }

  /**
   * The options with those that a catalog hands out, whose credentials take the place of all
   * others.
   */
  public static Map<String, String> withVended(
      Map<String, String> options, Map<String, String> vended) {
    Map<String, String> canonical = S3Options.canonical(vended);
    Map<String, String> all = new HashMap<>(SecretOptions.reveal(options));
    all.keySet()
        .removeIf(
            key ->
                S3Options.canonical(storage(Map.of(key, ""))).keySet().stream()
                    .anyMatch(
                        own ->
                            canonical.containsKey(own)
                                || (canonical.containsKey(S3Options.KEY_ID)
                                    && S3Options.CREDENTIAL_KEYS.contains(own))));
    vended.forEach((key, value) -> all.put(STORAGE_PREFIX + key, value));
    return all;
  }

  /** The options for Lance's object store. */
  static Map<String, String> storage(Map<String, String> options) {
    Map<String, String> bare = new HashMap<>();
    Map<String, String> prefixed = new HashMap<>();
    options.forEach(
        (given, value) -> {
          String key = given.toLowerCase(Locale.ROOT);
          if (key.startsWith(STORAGE_PREFIX)) {
            prefixed.put(key.substring(STORAGE_PREFIX.length()), value);
          } else if (BARE_STORAGE.contains(key)) {
            bare.put(key, value);
          }
        });
    bare.putAll(prefixed);
    return bare;
  }
}
