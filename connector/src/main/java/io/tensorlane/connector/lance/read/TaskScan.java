package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.ScanRequest;
import io.tensorlane.connector.lance.sdk.TableVersion;
import java.io.Serializable;

/** What every task of a scan does with its rows. A batch size of 0 is worked out by each task. */
record TaskScan(
    TableVersion version,
    ScanRequest request,
    Projection projection,
    int batchRows,
    boolean widthVaries)
    implements Serializable {}
