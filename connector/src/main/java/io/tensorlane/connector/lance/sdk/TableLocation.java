package io.tensorlane.connector.lance.sdk;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Where a table is: an absolute local path, or a URI with the options of its object store. */
public record TableLocation(String uri, Map<String, String> storageOptions)
    implements Serializable {
  private static final Pattern SECRET_KEY =
      Pattern.compile("(?i).*(secret|key|token|password|credential).*");

  public TableLocation {
    storageOptions = Map.copyOf(storageOptions);
  }

  public Optional<Path> localFolder() {
    return uri.startsWith("/") ? Optional.of(Path.of(uri)) : Optional.empty();
  }

  String withoutSecrets(String text) {
    String cleaned = text;
    for (Map.Entry<String, String> option : storageOptions.entrySet()) {
      if (SECRET_KEY.matcher(option.getKey()).matches() && !option.getValue().isEmpty()) {
        cleaned = cleaned.replace(option.getValue(), "*****");
      }
    }
    return cleaned;
  }

  /** Never the options, which hold credentials. */
  @Override
  public String toString() {
    return uri;
  }
}
