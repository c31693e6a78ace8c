package io.tensorlane.deserializer.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.tfrecord.LittleEndian;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/** Maps the bytes of a key to a slot, so that a name is decoded only when it is first met. */
final class KeyTable {
  private static final int MAX_CACHED_KEYS = 1 << 17;
  private static final long MAX_CACHED_KEY_BYTES = 16L << 20;
  private static final long MIXER = 0x9e3779b97f4a7c15L;

  /**
   * A cell is the key's first eight bytes, its last eight, and its length plus one with its slot.
   */
  private static final int CELL_WORDS = 3;

  private static final int BYTES_IN_CELL = 2 * Long.BYTES;

  private final ToIntFunction<String> slotOfName;
  private final Utf8 utf8 = new Utf8();
  private byte[][] keys = new byte[256][];
  private long[] cells = new long[keys.length * CELL_WORDS];
  private int size;
  private long cachedKeyBytes;

  KeyTable(ToIntFunction<String> slotOfName) {
    this.slotOfName = slotOfName;
  }

  int slotOf(byte[] bytes, int start, int end) {
    int length = end - start;
    long mask = Wire.lowBytes(length);
    long head = LittleEndian.getLong(bytes, start) & mask;
    long tail = LittleEndian.getLong(bytes, Math.max(start, end - Long.BYTES)) & mask;
    long hash = head * MIXER + tail;
    if (length > BYTES_IN_CELL) {
      hash = mixMiddle(hash, bytes, start, end);
    }
    int lastCell = keys.length - 1;
    for (int cell = (int) (mix(hash) >>> 40) & lastCell; ; cell = (cell + 1) & lastCell) {
      int at = cell * CELL_WORDS;
      long lengthAndSlot = cells[at + 2];
      if (cells[at] == head
          && cells[at + 1] == tail
          && lengthAndSlot >>> 32 == length + 1
          && (length <= BYTES_IN_CELL || Arrays.equals(keys[cell], 0, length, bytes, start, end))) {
        return (int) lengthAndSlot;
      } else if (lengthAndSlot == 0) {
        return learn(cell, head, tail, Arrays.copyOfRange(bytes, start, end + Wire.PADDING));
      }
    }
  }

  private static long mix(long hash) {
    return (hash ^ (hash >>> 29)) * MIXER;
  }

  private static long mixMiddle(long seed, byte[] bytes, int start, int end) {
    long hash = seed;
    for (int at = start + Long.BYTES; at < end - Long.BYTES; at += Long.BYTES) {
      hash = mix(hash) + LittleEndian.getLong(bytes, at);
    }
    return hash;
  }

  private int learn(int cell, long head, long tail, byte[] paddedKey) {
    int length = paddedKey.length - Wire.PADDING;
    utf8.requireValidKey(paddedKey, 0, length);
    int slot = slotOfName.applyAsInt(new String(paddedKey, 0, length, UTF_8));
    // Data with ever new keys must not fill the heap: past the limits they are decoded each time.
    if (size < MAX_CACHED_KEYS && cachedKeyBytes + length <= MAX_CACHED_KEY_BYTES) {
      keys[cell] = paddedKey;
      cells[cell * CELL_WORDS] = head;
      cells[cell * CELL_WORDS + 1] = tail;
      cells[cell * CELL_WORDS + 2] = (length + 1L) << 32 | Integer.toUnsignedLong(slot);
      cachedKeyBytes += length;
      if (++size * 4 > keys.length) {
        grow();
      }
    }
    return slot;
  }

  /** Starts again with more room. Keys are learnt anew as they come, at a doubling's usual cost. */
  private void grow() {
    keys = new byte[keys.length * 2][];
    cells = new long[keys.length * CELL_WORDS];
    size = 0;
    cachedKeyBytes = 0;
  }
}
