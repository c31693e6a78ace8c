/** Internal. Planning a scan of a Lance table, and reading it in tasks. */
package io.tensorlane.connector.lance.read;
