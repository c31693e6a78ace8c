/** Internal. Spark's predicates as Lance filters that keep the same rows. */
package io.tensorlane.connector.lance.filter;
