package io.tensorlane.deserializer.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.tfrecord.LittleEndian;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/** Maps the bytes of a key to a slot, so that a name is decoded only when it is first met. */
final class KeyTable {
  private static final int MAX_CACHED_KEYS = (1 << 17) - 1;
  private static final long MAX_CACHED_KEY_BYTES = 16L << 20;
  private static final long MIXER = 0x9e3779b97f4a7c15L;

  /** An entry holds a key's first eight bytes and its last eight, which is all of most keys. */
  private static final int BYTES_IN_ENTRY = 2 * Long.BYTES;

  /** The head, the tail, and the length above the slot. */
  private static final int ENTRY_WORDS = 3;

  private static final int CELLS_PER_KEY = 16;
  private static final int FIRST_CAPACITY = 128;

  /** The cells of this many keys crowd the cache, so the entry after the latest is tried first. */
  private static final int MANY_KEYS = 256;

  private final ToIntFunction<String> slotOfName;
  private final Utf8 utf8 = new Utf8();

  /**
   * Each key's place in {@link #entries}, or 0. Sparse, so that nearly every key is in the first
   * cell that is tried.
   */
  private int[] cells;

  /**
   * In the order in which keys were met, which most records repeat, so that thousands of them are
   * read from memory in sequence. The first entry matches no key.
   */
  private long[] entries;

  private byte[][] keys;
  private int size;
  private int latest;
  private long cachedKeyBytes;

  KeyTable(ToIntFunction<String> slotOfName) {
    this.slotOfName = slotOfName;
    clear(FIRST_CAPACITY);
  }

  int slotOf(byte[] bytes, int start, int end) {
    int length = end - start;
    long mask = Wire.lowBytes(length);
    long head = LittleEndian.getLong(bytes, start) & mask;
    long tail = LittleEndian.getLong(bytes, Math.max(start, end - Long.BYTES)) & mask;
    long hash = head + Long.rotateLeft(tail, 29);
    int entry = latest + ENTRY_WORDS;
    if (size < MANY_KEYS || entry > size * ENTRY_WORDS || !holds(entry, head, tail, length)) {
      entry = cells[firstCell(hash)];
      if (!holds(entry, head, tail, length)) {
        return search(bytes, start, end, head, tail, hash);
      }
    }
    latest = entry;
    return (int) entries[entry + 2];
  }

  private boolean holds(int entry, long head, long tail, int length) {
    return entries[entry] == head
        && entries[entry + 1] == tail
        && entries[entry + 2] >> 32 == length
        && length <= BYTES_IN_ENTRY;
  }

  private int firstCell(long hash) {
    return (int) ((hash * MIXER) >>> 42) & (cells.length - 1);
  }

  private int search(byte[] bytes, int start, int end, long head, long tail, long edgeHash) {
    long hash = edgeHash;
    for (int at = start + Long.BYTES; at < end - Long.BYTES; at += Long.BYTES) {
      hash = Long.rotateLeft(hash * MIXER, 29) + LittleEndian.getLong(bytes, at);
    }
    int cell = firstCell(hash);
    for (; cells[cell] != 0; cell = (cell + 1) & (cells.length - 1)) {
      int entry = cells[cell];
      if (entries[entry] == head && entries[entry + 1] == tail) {
        byte[] key = keys[entry / ENTRY_WORDS];
        if (Arrays.equals(key, 0, key.length, bytes, start, end)) {
          latest = entry;
          return (int) entries[entry + 2];
        }
      }
    }
    utf8.requireValidKey(bytes, start, end);
    int slot = slotOfName.applyAsInt(new String(bytes, start, end - start, UTF_8));
    // Data with ever new keys must not fill the heap: past the limits they are decoded each time.
    if (size < MAX_CACHED_KEYS && cachedKeyBytes + (end - start) <= MAX_CACHED_KEY_BYTES) {
      remember(cell, head, tail, slot, Arrays.copyOfRange(bytes, start, end));
    }
    return slot;
  }

  private void remember(int cell, long head, long tail, int slot, byte[] key) {
    if (++size == keys.length) {
      // Starting again needs no rehash: keys are learnt anew as they come, at a doubling's usual
      // cost.
      clear(2 * size);
      return;
    }
    int entry = size * ENTRY_WORDS;
    cells[cell] = entry;
    entries[entry] = head;
    entries[entry + 1] = tail;
    entries[entry + 2] = (long) key.length << 32 | Integer.toUnsignedLong(slot);
    keys[size] = key;
    cachedKeyBytes += key.length;
  }

  private void clear(int capacity) {
    cells = new int[capacity * CELLS_PER_KEY];
    entries = new long[capacity * ENTRY_WORDS];
    entries[2] = -1;
    keys = new byte[capacity][];
    size = 0;
    cachedKeyBytes = 0;
  }
}
