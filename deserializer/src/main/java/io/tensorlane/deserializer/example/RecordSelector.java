package io.tensorlane.deserializer.example;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Turns some records into rows, on one thread. */
public interface RecordSelector {
  /** Null for a record that is passed over. */
  @Nullable UnsafeRow deserialize(byte[] bytes, int offset, int length);
}
