/** Internal. Builds Spark's unsafe rows and arrays. */
package io.tensorlane.deserializer.row;
