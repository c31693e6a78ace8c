package io.tensorlane.connector.lance.sdk;

/** An index to build. The numbers and the metric count only for the kinds that have them. */
public record IndexSpec(String column, Kind kind, Metric metric, int partitions, int subVectors) {
  public enum Kind {
    IVF_FLAT,
    IVF_PQ,
    BTREE,
    BITMAP
  }
}
