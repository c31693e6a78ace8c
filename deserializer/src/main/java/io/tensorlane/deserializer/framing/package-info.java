/** Internal. Finds the records in a TFRecord file, or in one split of it. */
package io.tensorlane.deserializer.framing;
