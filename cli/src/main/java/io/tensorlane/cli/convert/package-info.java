/** Internal. The steps of a conversion. */
package io.tensorlane.cli.convert;
