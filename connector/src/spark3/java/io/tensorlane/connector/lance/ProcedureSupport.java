package io.tensorlane.connector.lance;

/** Spark 3.5 has no stored procedures, so there the extension parses {@code CALL}. */
abstract class ProcedureSupport {}
