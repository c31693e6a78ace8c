package io.tensorlane.deserializer.framing;

import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.LittleEndian;
import java.io.IOException;
import java.util.zip.CRC32C;

/**
 * Moves a window from a damaged frame to the next record. A record's data can itself hold frames,
 * so this prefers evidence of where the damaged record ends to the first header that it sees.
 */
final class DamageRecovery {
  private static final int LOOKAHEAD_BYTES = 16 << 20;

  private final ByteWindow window;

  private final long firstPosition;

  /** The bytes that were examined and not skipped, so that they will be examined again. */
  private long revisitedBytes;

  DamageRecovery(ByteWindow window) {
    this.window = window;
    this.firstPosition = window.position();
  }

  /**
   * Skips a frame whose header is sound, but whose data is damaged or cut. If bytes are missing,
   * later records begin inside the frame. Their chain runs on past its data or to the end of the
   * file, which a chain that is nested in the data does not.
   */
  void skipDamagedData(int frameBytes) throws IOException {
    window.require(frameBytes);
    int extent = Math.min(frameBytes, window.available());
    int dataEnd = frameBytes - Frame.FOOTER_BYTES;
    int candidate = mayRevisit() ? Frame.HEADER_BYTES : extent;
    while (candidate < extent) {
      long link = candidate;
      int lastHeader = candidate;
      while (link <= Math.max(candidate, dataEnd) && window.isHeaderAt((int) link)) {
        lastHeader = (int) link;
        link += window.frameBytesAt(lastHeader);
      }
      if (link > candidate && leavesFrame(link, dataEnd)) {
        revisitedBytes += extent - candidate;
        window.advance(candidate);
        return;
      }
      candidate = lastHeader + 1;
    }
    window.advance(extent);
  }

  /** A budget in proportion to progress keeps a file that is full of damage linear. */
  private boolean mayRevisit() {
    return revisitedBytes <= 8L * LOOKAHEAD_BYTES + 4 * (window.position() - firstPosition);
  }

  private boolean leavesFrame(long chainEnd, int dataEnd) throws IOException {
    if (chainEnd > Math.min(Frame.MAX_DATA_BYTES, (long) dataEnd + LOOKAHEAD_BYTES)) {
      return window.mayHold(chainEnd);
    }
    return window.endsAt((int) chainEnd)
        || (chainEnd > dataEnd && window.isHeaderAt((int) chainEnd));
  }

  /** Skips a frame whose header is sound, but whose length is more than may be held. */
  void skipOversized(long dataBytes) throws IOException {
    boolean credible = Long.compareUnsigned(dataBytes, Integer.MAX_VALUE) <= 0;
    if (credible && window.mayHold(dataBytes + Frame.OVERHEAD_BYTES)) {
      window.skip(dataBytes + Frame.OVERHEAD_BYTES);
    } else {
      skipDamagedHeader();
    }
  }

  /** Skips a frame of unknown length. If only its header is damaged, its checksum marks its end. */
  void skipDamagedHeader() throws IOException {
    boolean mayLookAhead = mayRevisit();
    CRC32C data = new CRC32C();
    int checksummedTo = Frame.HEADER_BYTES;
    int first = 0;
    int distance = 1;
    for (;
        distance < LOOKAHEAD_BYTES && window.require(distance) && (first == 0 || mayLookAhead);
        distance++) {
      if (window.isHeaderAt(distance) || window.endsAt(distance)) {
        first = first == 0 ? distance : first;
        int footer = distance - Frame.FOOTER_BYTES;
        if (footer >= checksummedTo) {
          data.update(window.bytes(), window.start() + checksummedTo, footer - checksummedTo);
          checksummedTo = footer;
          if (Frame.masked(data) == LittleEndian.getInt(window.bytes(), window.start() + footer)) {
            window.advance(distance);
            return;
          }
        }
      }
    }
    revisitedBytes += first == 0 ? 0 : distance - first;
    window.advance(first == 0 ? Math.min(distance, window.available()) : first);
    if (!window.seekHeader(ByteWindow.UNKNOWN_END)) {
      window.advance(window.available());
    }
  }
}
