/** Internal. Turns one record into one Spark row. */
package io.tensorlane.deserializer.example;
