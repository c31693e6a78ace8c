/** Internal. What both formats need of Hadoop. */
package io.tensorlane.connector.hadoop;
