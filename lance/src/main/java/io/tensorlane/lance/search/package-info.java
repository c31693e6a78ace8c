/** Builds the segments of indexes, and finds rows by them. */
package io.tensorlane.lance.search;
