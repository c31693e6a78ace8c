/** Internal. Vector search, the nearest-neighbour join, and the indexes that speed them up. */
package io.tensorlane.connector.lance.search;
