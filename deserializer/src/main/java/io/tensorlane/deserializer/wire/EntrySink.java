package io.tensorlane.deserializer.wire;

/** Receives the entries of a feature map in wire order. */
interface EntrySink {
  /** The value range is the part of the entry that holds its value fields, tags included. */
  void accept(byte[] bytes, int keyStart, int keyEnd, int valueStart, int valueEnd);
}
