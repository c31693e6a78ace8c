/** Internal. How Spark's types and Arrow's stand for each other in a stored table. */
package io.tensorlane.format.arrow;
