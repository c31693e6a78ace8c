package io.tensorlane.cli;

import io.tensorlane.format.DataException;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import org.apache.spark.sql.AnalysisException;
import picocli.CommandLine.ExitCode;

/** Reports a failure: one line for a fault in the data or the command, and a trace for a bug. */
final class Failures {
  private Failures() {}

  /** Prints the failure and gives the exit code. */
  static int report(Exception failure, PrintWriter err) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UsageException
          || cause instanceof DataException
          || cause instanceof AnalysisException
          || cause instanceof IOException) {
        err.println("error: " + message(cause));
        return cause instanceof UsageException ? ExitCode.USAGE : ExitCode.SOFTWARE;
      }
    }
    failure.printStackTrace(err);
    return ExitCode.SOFTWARE;
  }

  private static String message(Throwable cause) {
    String message = String.valueOf(cause.getMessage());
    if (message.startsWith("[UNABLE_TO_INFER_SCHEMA]")) {
      return "there are no records at this path. To look into its folders, add --read-option"
          + " recursiveFileLookup=true.";
    }
    return message.replaceFirst("^\\[[A-Z_.]+] ", "").replaceFirst(" SQLSTATE: \\w+", "");
  }
}
