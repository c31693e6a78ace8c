/** Internal. What the user sees. */
package io.tensorlane.cli.terminal;
