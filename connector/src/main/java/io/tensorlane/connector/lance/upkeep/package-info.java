/** Internal. Compaction, cleanup, history, tags and new columns. */
package io.tensorlane.connector.lance.upkeep;
