package io.tensorlane.connector.lance;

import io.tensorlane.connector.lance.store.TableLocation;

/** Spark 3.5 has no stored procedures. */
abstract class ProcedureSupport {
  abstract TableLocation locate(String table);
}
