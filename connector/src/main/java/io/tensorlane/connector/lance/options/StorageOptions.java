package io.tensorlane.connector.lance.options;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.internal.SQLConf;

/** The options of an object store. */
public final class StorageOptions {
  private static final String MASKED_OPTIONS = "spark.sql.redaction.options.regex";
  private static final String CREDENTIALS =
      "(?i:storage\\..*(key|credential)|access_key_id|fs\\.s3a\\..*key)";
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

  /**
   * Spark prints a write's options in its plan, and by itself masks only secrets, tokens and
   * passwords.
   */
  public static void hideCredentials(SQLConf conf) {
    String masked = conf.getConfString(MASKED_OPTIONS, "(?i)url");
    if (!masked.contains(CREDENTIALS)) {
      conf.setConfString(MASKED_OPTIONS, masked + "|" + CREDENTIALS);
    }
  }

  /** Whether the option is one of an object store's, and so may be a secret. */
  public static boolean isStorage(String key) {
    return !storage(Map.of(key, "")).isEmpty();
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
