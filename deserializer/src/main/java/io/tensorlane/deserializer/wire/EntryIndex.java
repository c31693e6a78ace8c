package io.tensorlane.deserializer.wire;

import java.util.Arrays;
import java.util.function.ToIntFunction;

/** Where the wanted entries of one map lie in the current record. The last duplicate wins. */
public final class EntryIndex implements EntrySink {
  /** The slot of a name that nobody reads. */
  public static final int UNWANTED = -1;

  private final KeyTable keys;
  private final KeySieve sieve;

  /** By slot, an entry's start and end. No entry ends at 0, so 0 means absent. */
  private long[] spans = new long[16];

  private int[] foundSlots = new int[spans.length];
  private int foundCount;

  /** The function gives a name its slot, a small number. It may be asked more than once. */
  EntryIndex(KeySieve sieve, ToIntFunction<String> slotOfName) {
    this.sieve = sieve;
    keys = new KeyTable(name -> makeRoomFor(slotOfName.applyAsInt(name)));
  }

  public boolean has(int slot) {
    return slot >= 0 && slot < spans.length && spans[slot] != 0;
  }

  public int start(int slot) {
    return (int) (spans[slot] >>> 32);
  }

  public int end(int slot) {
    return (int) spans[slot];
  }

  public int foundCount() {
    return foundCount;
  }

  public int foundSlot(int index) {
    return foundSlots[index];
  }

  void clear() {
    for (int i = 0; i < foundCount; i++) {
      spans[foundSlots[i]] = 0;
    }
    foundCount = 0;
  }

  @Override
  public void accept(byte[] bytes, int keyStart, int keyEnd, int valueStart, int valueEnd) {
    // Kept this small, so that the scanner's loop makes no call for a key that is ruled out.
    if (sieve.passes(bytes, keyStart, keyEnd)) {
      note(bytes, keyStart, keyEnd, valueStart, valueEnd);
    }
  }

  private void note(byte[] bytes, int keyStart, int keyEnd, int valueStart, int valueEnd) {
    int slot = keys.slotOf(bytes, keyStart, keyEnd);
    if (slot != UNWANTED) {
      if (spans[slot] == 0) {
        foundSlots[foundCount++] = slot;
      }
      spans[slot] = (long) valueStart << 32 | valueEnd;
    }
  }

  private int makeRoomFor(int slot) {
    if (slot >= spans.length) {
      spans = Arrays.copyOf(spans, slot * 2);
      foundSlots = Arrays.copyOf(foundSlots, spans.length);
    }
    return slot;
  }
}
