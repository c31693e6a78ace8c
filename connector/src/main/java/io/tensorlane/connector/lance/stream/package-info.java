/** Internal. The rows that are appended to a table, as a source for Structured Streaming. */
package io.tensorlane.connector.lance.stream;
