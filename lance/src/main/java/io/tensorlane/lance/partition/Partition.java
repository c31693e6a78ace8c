package io.tensorlane.lance.partition;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition: the text of its part in each partition column, in their order. A part may be null.
 */
public record Partition(List<@Nullable String> parts) implements Serializable {
  public static Partition of(@Nullable Object[] parts) {
    return new Partition(
        Arrays.stream(parts).map(part -> part == null ? null : part.toString()).toList());
  }
}
