package io.tensorlane.deserializer.framing;

import io.tensorlane.format.tfrecord.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds where a task may start in the middle of a plain file.
 *
 * <p>A position is a <em>start</em> if an unbroken chain of headers leads from it to the end of the
 * file, or at least {@link #CHAIN_BYTES} on. That depends on the position alone, so all tasks agree
 * on it. A task reads from the first start in its range up to the first start after its range. If
 * its records step over that one, the start was a frame inside a record, and the task fails.
 */
final class SplitSearch {
  /** Frames nested in a record's data end before this distance, unless the record is larger. */
  static final int CHAIN_BYTES = 1 << 20;

  private final FileBytes file;
  private final ByteWindow window;

  /** Headers whose chain is known to break, so that no chain is walked twice. */
  private final Set<Long> broken = new HashSet<>();

  private SplitSearch(FileBytes file, long from) {
    this.file = file;
    this.window = new ByteWindow(file.streamFrom(from), from, file.length());
  }

  /** The first start in {@code [from, to)}, or {@code to} if there is none. */
  static long firstStart(FileBytes file, long from, long to) throws IOException {
    return new SplitSearch(file, from).searchUpTo(to);
  }

  private long searchUpTo(long to) throws IOException {
    for (; window.seekHeader(to); window.advance(1)) {
      if (!broken.remove(window.position()) && chainHolds()) {
        return window.position();
      }
    }
    return to;
  }

  private boolean chainHolds() throws IOException {
    List<Long> chain = new ArrayList<>();
    long origin = window.position();
    long distance = window.frameBytesAt(0);
    while (distance < CHAIN_BYTES
        && !broken.contains(origin + distance)
        && window.isHeaderAt((int) distance)) {
      chain.add(origin + distance);
      distance += window.frameBytesAt((int) distance);
    }
    boolean holds =
        origin + distance == file.length()
            || (distance >= CHAIN_BYTES && isHeader(origin + distance));
    if (!holds) {
      broken.addAll(chain);
    }
    return holds;
  }

  /** Looks at one far position without reading what lies between. */
  private boolean isHeader(long position) throws IOException {
    byte[] header = file.streamFrom(position).readNBytes(Frame.HEADER_BYTES);
    return header.length == Frame.HEADER_BYTES && Frame.isPlausibleHeader(header, 0);
  }
}
