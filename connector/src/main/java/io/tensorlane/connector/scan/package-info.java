/** Internal. What the scans of both formats share. */
package io.tensorlane.connector.scan;
