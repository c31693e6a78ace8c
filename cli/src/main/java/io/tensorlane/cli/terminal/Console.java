package io.tensorlane.cli.terminal;

import java.io.PrintWriter;

/**
 * Data goes to one stream and messages to the other, where a terminal also gets a line of progress.
 */
public final class Console {
  private static final String CLEAR_LINE = "\r\033[K";

  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean terminal;
  private String step = "Reading";
  private boolean progressShown;

  public Console(PrintWriter out, PrintWriter err, boolean terminal) {
    this.out = out;
    this.err = err;
    this.terminal = terminal;
  }

  public synchronized void print(String data) {
    clearProgress();
    out.print(data);
    out.flush();
  }

  /** Prints one line of data, in which text from files cannot command the terminal. */
  public void println(String line) {
    print(Text.printable(line) + System.lineSeparator());
  }

  public synchronized void message(String text) {
    clearProgress();
    text.lines().map(Text::printable).forEach(err::println);
    err.flush();
  }

  /** Names what the next Spark jobs are for. */
  public synchronized void step(String name) {
    step = name;
  }

  boolean isTerminal() {
    return terminal;
  }

  synchronized void showProgress(String state) {
    err.print(CLEAR_LINE + step + " " + state);
    err.flush();
    progressShown = true;
  }

  synchronized void clearProgress() {
    if (progressShown) {
      err.print(CLEAR_LINE);
      err.flush();
      progressShown = false;
    }
  }
}
