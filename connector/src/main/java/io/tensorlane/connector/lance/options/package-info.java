/** Internal. The options of the Lance source that both reading and writing use. */
package io.tensorlane.connector.lance.options;
