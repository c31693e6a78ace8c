/** Internal. Planning a write to a Lance table, and doing it in tasks. */
package io.tensorlane.connector.lance.write;
