package io.tensorlane.benchmarks;

/** What is timed. */
enum Operation {
  READ("Read, all columns"),
  NARROW("Read, narrow"),
  WRITE("Write");

  private final String title;

  Operation(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }
}
