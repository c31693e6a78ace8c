package io.tensorlane.connector.interop;

import java.util.Optional;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;

/**
 * From Spark 4.1 on, a Connect server has the writer make a plan, and runs that after the writer
 * has returned. Only the client's request then tells which method was called.
 */
final class ConnectWrites {
  private static final String RUNNER = "org.apache.spark.sql.connect.execution.ExecuteThreadRunner";

  private ConnectWrites() {}

  /** The writer's method that this thread serves, named as on a stack. */
  static Optional<String> call() {
    Thread thread = Thread.currentThread();
    if (!thread.getClass().getName().startsWith(RUNNER)) {
      return Optional.empty();
    }
    try {
      Object runner = FieldUtils.readField(thread, "$outer", true);
      Object holder =
          FieldUtils.readField(runner, RUNNER.replace('.', '$') + "$$executeHolder", true);
      Object command = get(holder, "request", "getPlan", "getCommand");
      return Optional.ofNullable(
          get(command, "getWriteOperation", "getTable", "getSaveMethod")
                  .toString()
                  .endsWith("SAVE_AS_TABLE")
              ? "connect.DataFrameWriter.saveAsTable"
              : get(command, "getWriteOperationV2", "getMode")
                      .toString()
                      .matches("MODE_(APPEND|OVERWRITE.*)")
                  ? "connect.DataFrameWriterV2.append"
                  : null);
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      // A guess could take an overwrite of some partitions for one of the table.
      throw new LinkageError("This Spark Connect server keeps its requests in an unknown way", e);
    }
  }

  private static Object get(Object start, String... getters) throws ReflectiveOperationException {
    Object value = start;
    for (String getter : getters) {
      value = MethodUtils.invokeMethod(value, getter);
    }
    return value;
  }
}
