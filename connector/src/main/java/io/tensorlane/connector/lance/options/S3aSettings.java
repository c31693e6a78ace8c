package io.tensorlane.connector.lance.options;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** Turns the settings of Hadoop's S3A client into those of Lance's. */
record S3aSettings(Configuration hadoop, String bucket) {
  /** The user's own options win. Lance takes each key with or without {@code aws_}. */
  Map<String, String> storageOptions(Map<String, String> given) throws IOException {
    Map<String, String> options = new HashMap<>();
    // Spark 3.5 sets this one by itself, and it serves only one region.
    Optional<String> endpoint = get("endpoint").filter(host -> !host.equals("s3.amazonaws.com"));
    if (endpoint.isPresent()) {
      boolean secure = !get("connection.ssl.enabled").orElse("").equalsIgnoreCase("false");
      String url =
          endpoint.get().contains("://")
              ? endpoint.get()
              : (secure ? "https://" : "http://") + endpoint.get();
      options.put("endpoint", url);
      options.put("allow_http", String.valueOf(url.startsWith("http://")));
    }
    get("endpoint.region").ifPresent(region -> options.put("region", region));
    if (!given.containsKey("access_key_id") && !given.containsKey("aws_access_key_id")) {
      get("access.key").ifPresent(key -> options.put("access_key_id", key));
      get("secret.key").ifPresent(key -> options.put("secret_access_key", key));
      get("session.token").ifPresent(token -> options.put("session_token", token));
    }
    options.keySet().removeIf(key -> given.containsKey("aws_" + key));
    options.putAll(given);
    return options;
  }

  /** The bucket's own setting, or else the general one. Either may be in a credential provider. */
  private Optional<String> get(String name) throws IOException {
    for (String key : List.of("fs.s3a.bucket." + bucket + "." + name, "fs.s3a." + name)) {
      char[] value = hadoop.getPassword(key);
      if (value != null && !new String(value).isBlank()) {
        return Optional.of(new String(value).strip());
      }
    }
    return Optional.empty();
  }
}
