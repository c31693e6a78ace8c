package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.Nearest;
import io.tensorlane.connector.lance.sdk.ScanRequest;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What Spark has left to the scan. The filter is null if there is none, and reads the named
 * columns. So is the search.
 */
record Pushdown(
    StructType columns,
    @Nullable String filter,
    Set<String> filterColumns,
    List<ScanRequest.SortKey> order,
    long limit,
    @Nullable Nearest nearest) {}
