/** Internal. Finds and opens the data that a command is given. */
package io.tensorlane.cli.source;
