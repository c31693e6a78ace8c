package io.tensorlane.deserializer.framing;

import io.tensorlane.format.DataException;

/** Hears of each malformed record that is dropped. Adjacent damaged frames may count as one. */
@FunctionalInterface
public interface DropListener {
  void dropped(DataException fault);
}
