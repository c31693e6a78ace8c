package io.tensorlane.benchmarks;

/** What is timed. */
enum Operation {
  READ("Read, all columns"),
  NARROW("Read, narrow"),
  FILTERED("Read, all columns of 1% of the rows"),
  BARE("Read without Spark: checksums alone, or the SDK's scan"),
  INFER("Infer the schema"),
  WRITE("Write");

  private final String title;

  Operation(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }
}
