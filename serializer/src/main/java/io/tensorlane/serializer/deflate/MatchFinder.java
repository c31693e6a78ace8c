package io.tensorlane.serializer.deflate;

import static io.tensorlane.serializer.deflate.Matches.MAX_DISTANCE;
import static io.tensorlane.serializer.deflate.Matches.MAX_LENGTH;

import io.tensorlane.format.tfrecord.LittleEndian;

/**
 * Finds repeats through two hash tables, of the latest place of each four and each eight bytes.
 *
 * <p>The tables hold places modulo the window's size, so they stay valid when the input slides by a
 * multiple of it. An entry is only a guess, which is always compared with the bytes.
 */
final class MatchFinder {
  /** Words are read up to this far past the end of the input. No match includes those bytes. */
  static final int PADDING = Long.BYTES;

  /** Literals and matches in a block. Fewer would follow changes in the data more closely. */
  private static final int BLOCK_SYMBOLS = 1 << 15;

  private static final int HASH_BITS = 15;
  private static final long MIXER = 0x9e3779b97f4a7c15L;
  private static final int MAX_STEP = 64;
  private static final int LITERALS_PER_STEP = 64;
  private static final int MAX_TRIES = 4;

  /** A match gives way to one that starts at most this much later. Else both are worth having. */
  private static final int MAX_DELAY = 2;

  private final char[] byFour = new char[1 << HASH_BITS];
  private final char[] byEight = new char[1 << HASH_BITS];
  private final Matches matches = new Matches(BLOCK_SYMBOLS);

  /** Bytes since the last match, in earlier blocks. */
  private int unmatched;

  Matches matches() {
    return matches;
  }

  /** Lets later bytes match these. */
  void remember(byte[] bytes, int start, int end) {
    for (int at = start; at < end; at++) {
      long word = LittleEndian.getLong(bytes, at);
      byFour[hashOfFour(word)] = (char) at;
      byEight[hashOfEight(word)] = (char) at;
    }
  }

  /** Finds the matches of a block that begins at {@code start}, and gives the block's end. */
  int findBlock(byte[] bytes, int start, int end) {
    matches.clear();
    int at = start;
    int blockEnd = Math.min(end, start + BLOCK_SYMBOLS);
    while (at < blockEnd) {
      int found = skipLiterals(bytes, at, Math.min(blockEnd, end - Long.BYTES));
      if (found < 0) {
        unmatched = Math.min(unmatched + blockEnd - at, MAX_STEP * LITERALS_PER_STEP);
        break;
      }
      unmatched = 0;
      at = takeMatch(bytes, at, found, end);
      blockEnd = Math.max(at, Math.min(end, blockEnd + matches.length(matches.count() - 1) - 1));
    }
    return blockEnd;
  }

  /**
   * The first place tried whose four bytes were seen before, or -1. The longer nothing matches, the
   * wider the steps. Each step's size comes from the data, so that the walks over two copies of
   * some bytes fall into step, where steps of one size might never meet.
   */
  private int skipLiterals(byte[] bytes, int start, int end) {
    int lastMatch = start - unmatched;
    for (int at = start; at < end; ) {
      long word = LittleEndian.getLong(bytes, at);
      int hash = hashOfFour(word);
      int earlier = at - distance(at, byFour[hash]);
      if (earlier >= 0 && LittleEndian.getInt(bytes, earlier) == (int) word) {
        return at;
      }
      byFour[hash] = (char) at;
      byEight[hashOfEight(word)] = (char) at;
      int spread = Math.min((at - lastMatch) / LITERALS_PER_STEP, MAX_STEP);
      at += spread < 2 ? 1 : 1 + (hash & (Integer.highestOneBit(spread) - 1));
    }
    return -1;
  }

  /** Adds the best match at or near {@code found}, and gives its end. */
  private int takeMatch(byte[] bytes, int literalsStart, int found, int inputEnd) {
    int limit = Math.min(found + MAX_LENGTH, inputEnd);
    int distance = distance(found, byFour[hashOfFour(LittleEndian.getLong(bytes, found))]);
    int start = matchStart(bytes, found, distance, literalsStart);
    int end = matchEnd(bytes, found, distance, limit);
    // A better match holds the first byte that this one lacks, so the eight bytes that end there
    // lead to it. That is how a feature's name finds the same name in the last record, past the
    // many nearer ones that begin alike.
    for (int tries = 0; tries < MAX_TRIES && end < limit; tries++) {
      int probe = Math.max(found, end + 1 - Long.BYTES);
      int other = distance(probe, byEight[hashOfEight(LittleEndian.getLong(bytes, probe))]);
      int otherEnd = other <= probe ? matchEnd(bytes, probe, other, limit) : probe;
      if (otherEnd <= end) {
        break;
      }
      int otherStart = matchStart(bytes, probe, other, literalsStart);
      if (otherStart - start > Math.min(MAX_DELAY, otherEnd - end)) {
        break;
      }
      distance = other;
      start = otherStart;
      end = otherEnd;
    }
    end = Math.min(end, start + MAX_LENGTH);
    matches.add(start, end - start, distance);
    remember(bytes, found, end);
    return end;
  }

  private static int matchStart(byte[] bytes, int from, int distance, int limit) {
    int at = from;
    while (at > Math.max(limit, distance) && bytes[at - 1] == bytes[at - 1 - distance]) {
      at--;
    }
    return at;
  }

  private static int matchEnd(byte[] bytes, int from, int distance, int limit) {
    for (int at = from; at < limit; at += Long.BYTES) {
      long difference =
          LittleEndian.getLong(bytes, at) ^ LittleEndian.getLong(bytes, at - distance);
      if (difference != 0) {
        return Math.min(limit, at + (Long.numberOfTrailingZeros(difference) >>> 3));
      }
    }
    return limit;
  }

  /** From 1 to the window's size, whatever the entry holds. */
  private static int distance(int at, char entry) {
    return ((at - entry - 1) & (MAX_DISTANCE - 1)) + 1;
  }

  private static int hashOfFour(long word) {
    return hashOfEight(word << Integer.SIZE);
  }

  private static int hashOfEight(long word) {
    return (int) ((word * MIXER) >>> (Long.SIZE - HASH_BITS));
  }
}
