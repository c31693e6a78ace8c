/** Internal. Spark's rows into Arrow record batches. */
package io.tensorlane.serializer.arrow;
