package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.RowSelection;
import org.apache.spark.sql.connector.read.InputPartition;

/** One task's rows, and the least that each is likely to take in memory. */
record LancePartition(RowSelection rows, double leastRowBytes) implements InputPartition {}
