package io.tensorlane.connector.lance.store;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A table that Lance reaches with a client of its own, at a URI that the user may have spelled
 * otherwise.
 */
public record ObjectStoreLocation(String name, String uri, Map<String, String> options)
    implements TableLocation {
  private static final Pattern SECRET_KEY =
      Pattern.compile("(?i).*(secret|key|token|password|credential).*");

  public ObjectStoreLocation {
    options = Map.copyOf(options);
  }

  @Override
  public Address address() {
    return new Address(uri, options);
  }

  @Override
  public Optional<TableFolder> folder() {
    return Optional.empty();
  }

  @Override
  public String explain(String message) {
    String cleaned = message;
    for (Map.Entry<String, String> option : options.entrySet()) {
      if (SECRET_KEY.matcher(option.getKey()).matches() && !option.getValue().isEmpty()) {
        cleaned = cleaned.replace(option.getValue(), "*****");
      }
    }
    return cleaned;
  }

  @Override
  public String toString() {
    return name;
  }
}
