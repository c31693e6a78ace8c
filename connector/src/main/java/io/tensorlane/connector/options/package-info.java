/** Internal. Parses a source's options into typed values. */
package io.tensorlane.connector.options;
