/**
 * Internal. Lets one Java source extend Spark's Scala classes on both Scala 2.12 and 2.13.
 *
 * <p>Spark's {@code Seq} is {@code scala.collection.Seq} on 2.12 and {@code immutable.Seq} on 2.13.
 * So a method that takes one is declared for both, and only one of the pair overrides in each
 * build.
 */
package io.tensorlane.connector.interop;
