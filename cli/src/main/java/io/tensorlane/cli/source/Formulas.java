package io.tensorlane.cli.source;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/**
 * Keeps a spreadsheet from running the text in our CSV files, with an apostrophe that our read
 * takes off again.
 */
public final class Formulas {
  /** In a folder whose part files are escaped. */
  private static final String MARKER = ".tensorlane-escaped-formulas";

  private static final String FORMULA = "['\\s]*[=+\\-@]|'*[\\t\\r]";
  private static final String ESCAPE = "^(?![+-]?\\d+(\\.\\d+)?\\z)(?=" + FORMULA + ")";
  private static final String ESCAPED = "^'(?=" + FORMULA + ")";

  private Formulas() {}

  public static Column escaped(Column text) {
    return functions.regexp_replace(text, ESCAPE, "'");
  }

  public static String escaped(String text) {
    return text.replaceFirst(ESCAPE, "'");
  }

  public static void markEscaped(FileSystem files, Path folder) throws IOException {
    files.create(new Path(folder, MARKER)).close();
  }

  static boolean areEscapedIn(FileSystem files, Path folder) throws IOException {
    return files.exists(new Path(folder, MARKER));
  }

  static Column restored(Column text) {
    return functions.regexp_replace(text, ESCAPED, "");
  }

  static String restored(String text) {
    return text.replaceFirst(ESCAPED, "");
  }
}
