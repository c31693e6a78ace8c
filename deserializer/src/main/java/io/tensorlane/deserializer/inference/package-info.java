/** Internal. Finds the schema of records by counting their values, without building any. */
package io.tensorlane.deserializer.inference;
