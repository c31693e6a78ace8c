package io.tensorlane.serializer.arrow;

import java.io.Serializable;

/** What decides, besides the two schemas, whether rows fit a stored schema. */
public record WriteRules(boolean caseSensitive, boolean keepsNullStructs) implements Serializable {}
