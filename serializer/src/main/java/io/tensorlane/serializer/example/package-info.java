/** Internal. Turns one Spark row into one record. */
package io.tensorlane.serializer.example;
