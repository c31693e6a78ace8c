/**
 * Internal. Arrow arrays in native memory as Spark's vectors and rows.
 *
 * <p>They are read through Arrow's C data interface rather than as Arrow's Java vectors, which
 * differ between Spark's lines (Arrow 12 has no float16) and would be built anew for every batch.
 */
package io.tensorlane.deserializer.arrow;
