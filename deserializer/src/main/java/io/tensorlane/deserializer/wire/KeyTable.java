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

  /** A cell holds a key's first eight bytes and its last eight, which is all of most keys. */
  private static final int BYTES_IN_CELL = 2 * Long.BYTES;

  @SuppressWarnings("ArrayRecordComponent") // Cells are never compared.
  private record Cell(long head, long tail, int length, int slot, byte[] key) {}

  private static final Cell EMPTY = new Cell(0, 0, -1, 0, new byte[0]);

  private final ToIntFunction<String> slotOfName;
  private final Utf8 utf8 = new Utf8();

  /** Sparse, so that nearly every key is in the first cell that is tried. */
  private Cell[] cells = emptyCells(2048);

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
    long hash = head + Long.rotateLeft(tail, 29);
    Cell cell = cells[firstCell(hash)];
    if (cell.head == head
        && cell.tail == tail
        && cell.length == length
        && length <= BYTES_IN_CELL) {
      return cell.slot;
    }
    return search(bytes, start, end, head, tail, hash);
  }

  private int firstCell(long hash) {
    return (int) ((hash * MIXER) >>> 44) & (cells.length - 1);
  }

  private int search(byte[] bytes, int start, int end, long head, long tail, long edgeHash) {
    long hash = edgeHash;
    for (int at = start + Long.BYTES; at < end - Long.BYTES; at += Long.BYTES) {
      hash = Long.rotateLeft(hash * MIXER, 29) + LittleEndian.getLong(bytes, at);
    }
    int index = firstCell(hash);
    for (; cells[index].length >= 0; index = (index + 1) & (cells.length - 1)) {
      Cell cell = cells[index];
      if (cell.head == head
          && cell.tail == tail
          && Arrays.equals(cell.key, 0, cell.length, bytes, start, end)) {
        return cell.slot;
      }
    }
    utf8.requireValidKey(bytes, start, end);
    int slot = slotOfName.applyAsInt(new String(bytes, start, end - start, UTF_8));
    // Data with ever new keys must not fill the heap: past the limits they are decoded each time.
    if (size < MAX_CACHED_KEYS && cachedKeyBytes + (end - start) <= MAX_CACHED_KEY_BYTES) {
      remember(
          index, new Cell(head, tail, end - start, slot, Arrays.copyOfRange(bytes, start, end)));
    }
    return slot;
  }

  private void remember(int index, Cell cell) {
    cells[index] = cell;
    cachedKeyBytes += cell.length;
    if (++size * 8 > cells.length) {
      // Starting again needs no rehash: keys are learnt anew as they come, at a doubling's usual
      // cost.
      cells = emptyCells(cells.length * 2);
      size = 0;
      cachedKeyBytes = 0;
    }
  }

  private static Cell[] emptyCells(int count) {
    Cell[] cells = new Cell[count];
    Arrays.fill(cells, EMPTY);
    return cells;
  }
}
