package io.tensorlane.connector.lance.pages;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The layout in which each item's levels are followed by its value. A second buffer gives each
 * row's offset.
 */
final class FullZip {
  static final int REPETITION_BITS = 1;
  static final int DEFINITION_BITS = 2;
  static final int VALUE_BITS = 3;
  static final int LENGTH_BITS = 4;
  static final int ITEMS = 5;
  static final int SLOTS = 6;
  static final int VALUES = 7;
  static final int LAYERS = 8;

  /** Steps through a page's items. */
  static final class Cursor {
    private final ByteBuffer page;
    private final int definitionBits;
    private final int controlBytes;
    private final int valueBytes;
    private final int lengthBytes;
    private final int topSlotLevel;
    int repetition;
    int definition;

    Cursor(Proto layout, ByteBuffer page) {
      this.page = page;
      definitionBits = (int) layout.number(DEFINITION_BITS);
      controlBytes = controlBytes(layout);
      valueBytes = (int) layout.number(VALUE_BITS) / Byte.SIZE;
      lengthBytes = (int) layout.number(LENGTH_BITS) / Byte.SIZE;
      topSlotLevel = Layers.of(layout.numbers(LAYERS)).topSlotLevel();
    }

    /** Leaves the page's position at the next item's value, and gives its length. */
    long next() {
      int control = (int) Bytes.number(page, controlBytes);
      repetition = control >>> definitionBits;
      definition = control & ((1 << definitionBits) - 1);
      if (lengthBytes == 0) {
        return definition <= topSlotLevel ? valueBytes : 0;
      }
      return definition == 0 ? Bytes.number(page, lengthBytes) : 0;
    }
  }

  private FullZip() {}

  /**
   * Whether any item has a level that Lance would wrongly take for a value's, under these layers.
   */
  static boolean misplacesValues(Proto layout, ByteBuffer stored, Layers wider) {
    ByteBuffer page = stored.duplicate();
    Cursor cursor = new Cursor(layout, page);
    Layers own = Layers.of(layout.numbers(LAYERS));
    boolean[] used = new boolean[own.topLevel() + 1];
    for (long item = layout.number(ITEMS); item > 0; item--) {
      Bytes.take(page, cursor.next());
      used[cursor.definition] = true;
    }
    for (int level = 0; level < used.length; level++) {
      int widened = own.translate(new int[] {level}, wider)[0];
      if (used[level]
          && widened > wider.topSlotLevel()
          && widened <= wider.topLevelTakenForSlot()) {
        return true;
      }
    }
    return false;
  }

  /** Mini-blocks cannot hold values that were compressed one by one, so these can be expanded. */
  static Items read(Proto layout, ByteBuffer page, Layers wider, boolean expand) {
    int count = Math.toIntExact(layout.number(ITEMS));
    boolean zstd = expand && Encodings.isZstd(layout.message(VALUES));
    int[] repetitions = new int[count];
    int[] definitions = new int[count];
    int[] offsets = new int[count + 1];
    Bytes values = new Bytes();
    Cursor cursor = new Cursor(layout, page);
    for (int item = 0; item < count; item++) {
      ByteBuffer value = Bytes.take(page, cursor.next());
      repetitions[item] = cursor.repetition;
      definitions[item] = cursor.definition;
      offsets[item + 1] = values.put(zstd && value.hasRemaining() ? expand(value) : value).size();
    }
    return new Items(
        wider,
        repetitions,
        Layers.of(layout.numbers(LAYERS)).translate(definitions, wider),
        zstd ? Encodings.variable((int) layout.number(LENGTH_BITS)) : layout.message(VALUES),
        offsets,
        values.toBuffer());
  }

  /** Some whole rows of the items that were read from a page of that layout. */
  static Page.Content write(Proto original, Items items, int from, int to) {
    int definitionBits = Levels.bitsFor(items.layers.topLevel());
    Proto layout =
        original
            .with(DEFINITION_BITS, definitionBits)
            .with(ITEMS, to - from)
            .with(SLOTS, items.slots(from, to))
            .with(VALUES, items.encoding)
            .with(LAYERS, items.layers.toNumbers());
    int controlBytes = controlBytes(layout);
    int lengthBytes = (int) layout.number(LENGTH_BITS) / Byte.SIZE;
    Bytes page = new Bytes();
    Bytes rows = new Bytes();
    for (int item = from; item < to; item++) {
      if (items.startsRow(item)) {
        rows.put(page.size(), Integer.BYTES);
      }
      page.put(
              (long) items.repetitions[item] << definitionBits | items.definitions[item],
              controlBytes)
          .put(items.bytes(item, item + 1), items.definitions[item] == 0 ? lengthBytes : 0)
          .put(items.values(item, item + 1));
    }
    return new Page.Content(
        items.rowsEnding(from, to),
        List.of(page.toBuffer(), rows.put(page.size(), Integer.BYTES).toBuffer()),
        Proto.EMPTY.with(Page.FULL_ZIP, layout));
  }

  private static int controlBytes(Proto layout) {
    long bits = layout.number(REPETITION_BITS) + layout.number(DEFINITION_BITS);
    return bits == 0 ? 0 : bits <= Byte.SIZE ? 1 : bits <= Short.SIZE ? 2 : 4;
  }

  private static ByteBuffer expand(ByteBuffer value) {
    int length = Math.toIntExact(Bytes.number(value, Long.BYTES));
    return ByteBuffer.wrap(Zstd.decompress(new Bytes().put(value).toByteArray(), length));
  }
}
