package io.tensorlane.serializer.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.tfrecord.Tags;
import java.util.Arrays;

/** The key of a map entry, encoded once. */
final class EntryKey {
  private final byte[] keyField;

  EntryKey(String name) {
    ReverseBuffer field = new ReverseBuffer();
    field.prepend(name.getBytes(UTF_8));
    field.wrap(Tags.KEY, 0);
    keyField = Arrays.copyOfRange(field.bytes(), field.start(), field.bytes().length);
  }

  /** Makes an entry of the Feature or FeatureList that was prepended since {@code sizeBefore}. */
  void wrapValue(ReverseBuffer out, int sizeBefore) {
    out.wrap(Tags.VALUE, sizeBefore);
    out.prepend(keyField);
    out.wrap(Tags.ENTRY, sizeBefore);
  }
}
