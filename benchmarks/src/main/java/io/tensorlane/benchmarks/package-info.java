/** Internal. The benchmark; {@code docs/performance.md} gives its method. */
package io.tensorlane.benchmarks;
