/** Internal. The command line; its commands and flags are public, but these classes are not. */
package io.tensorlane.cli;
