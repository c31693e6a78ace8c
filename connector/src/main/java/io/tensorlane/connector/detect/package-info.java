/** Internal. Tells formats apart by their content. */
package io.tensorlane.connector.detect;
