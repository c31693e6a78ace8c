/** Internal. Where a table lies, and its files as they can be seen beside the SDK. */
package io.tensorlane.connector.lance.store;
