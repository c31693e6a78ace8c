package io.tensorlane.connector.lance.sdk;

/**
 * What a search needs to know of a column's index. A quantized one holds only estimates of the
 * vectors.
 */
public record VectorIndex(Metric metric, boolean quantized) {}
