package io.tensorlane.connector.lance.sdk;

/**
 * What a search needs to know of a column's index. A quantized one holds only estimates of the
 * vectors. One that is not usable could give wrong rows, and only tells the distance.
 */
public record VectorIndex(Metric metric, boolean quantized, boolean usable) {}
