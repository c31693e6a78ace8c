package io.tensorlane.deserializer.framing;

import io.tensorlane.format.UnfitDataException;
import java.io.IOException;

/** Tells a task where to stop: exactly where the next one starts. See {@link SplitSearch}. */
final class SplitEnd {
  private static final long NOT_SEARCHED = -1;

  private final FileBytes file;
  private final long rangeEnd;
  private final boolean startedBySearch;
  private long nextStart = NOT_SEARCHED;

  SplitEnd(FileBytes file, long rangeEnd, boolean startedBySearch) {
    this.file = file;
    this.rangeEnd = rangeEnd >= file.length() ? Long.MAX_VALUE : rangeEnd;
    this.startedBySearch = startedBySearch;
  }

  static SplitEnd none(FileBytes file) {
    return new SplitEnd(file, Long.MAX_VALUE, false);
  }

  boolean hasNextSplit() {
    return rangeEnd != Long.MAX_VALUE;
  }

  ByteWindow windowAt(long position) {
    return new ByteWindow(file.streamFrom(position), position, file.length());
  }

  /** Whether the record at this position belongs to a later task. */
  boolean isReached(long position) throws IOException {
    return position >= rangeEnd && meetsNextTask(position);
  }

  /** A task that a search misled meets the end of the nested frames as if it were damage. */
  String caveat() {
    return startedBySearch
        ? " If the file's records hold TFRecord data themselves, set splittable=false."
        : "";
  }

  private boolean meetsNextTask(long position) throws IOException {
    if (nextStart == NOT_SEARCHED) {
      nextStart = SplitSearch.firstStart(file, rangeEnd, file.length());
    }
    if (position > nextStart) {
      throw new UnfitDataException(
          "the file cannot be split, because what looks like a record at byte offset %d lies inside another. Set splittable=false."
              .formatted(nextStart));
    }
    return position == nextStart;
  }
}
