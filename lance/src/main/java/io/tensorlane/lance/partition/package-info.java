/** Partitions: which columns divide a table, and which value each fragment holds. */
package io.tensorlane.lance.partition;
