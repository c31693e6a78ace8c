/** Internal. Describes, checks and compares data. */
package io.tensorlane.cli.inspect;
