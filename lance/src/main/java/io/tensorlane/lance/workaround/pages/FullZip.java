package io.tensorlane.lance.workaround.pages;

import com.github.luben.zstd.Zstd;
import io.tensorlane.lance.datafile.FileMessages.FullZipLayout;
import io.tensorlane.lance.datafile.FileMessages.PageLayout;
import io.tensorlane.lance.datafile.Page;
import io.tensorlane.lance.storage.StoredFile;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The layout in which each item's levels are followed by its value. A second buffer gives each
 * row's offset.
 */
public final class FullZip {
  /** Steps through a page's items. */
  private static final class Cursor {
    private final InputStream page;
    private final FullZipLayout layout;
    private final int topSlotLevel;
    int repetition;
    int definition;

    Cursor(FullZipLayout layout, InputStream page) {
      this.page = page;
      this.layout = layout;
      topSlotLevel = new Layers(layout.getLayersList()).topSlotLevel();
    }

    /** Leaves the page at the next item's value, and gives its length. */
    long next() throws IOException {
      int control = (int) number(controlBytes(layout));
      repetition = control >>> layout.getDefinitionBits();
      definition = control & ((1 << layout.getDefinitionBits()) - 1);
      if (layout.getLengthBits() == 0) {
        return definition <= topSlotLevel ? layout.getValueBits() / Byte.SIZE : 0;
      }
      return definition == 0 ? number(layout.getLengthBits() / Byte.SIZE) : 0;
    }

    private long number(int bytes) throws IOException {
      long value = 0;
      for (int at = 0; at < bytes; at++) {
        int next = page.read();
        if (next < 0) {
          throw new EOFException();
        }
        value |= (long) next << (at * Byte.SIZE);
      }
      return value;
    }
  }

  private FullZip() {}

  /**
   * Whether any item has a level that Lance would wrongly take for a value's, under these layers.
   */
  public static boolean misplacesValues(StoredFile file, Page page, Layers wider)
      throws IOException {
    if (!page.layout().hasFullZip() || wider.topLevelTakenForSlot() == wider.topSlotLevel()) {
      return false;
    }
    FullZipLayout layout = page.layout().getFullZip();
    Layers own = new Layers(layout.getLayersList());
    int[] widened = own.translate(IntStream.rangeClosed(0, own.topLevel()).toArray(), wider);
    int topSlotLevel = wider.topSlotLevel();
    int topLevelTakenForSlot = wider.topLevelTakenForSlot();
    Cursor cursor =
        new Cursor(layout, new BufferedInputStream(file.from(page.buffers().get(0).position())));
    // An item takes at least a byte, which bounds the time for a damaged count.
    for (long item = Math.min(layout.getItems(), page.buffers().get(0).length());
        item > 0;
        item--) {
      long length = cursor.next();
      if (widened[cursor.definition] > topSlotLevel
          && widened[cursor.definition] <= topLevelTakenForSlot) {
        return true;
      }
      cursor.page.skipNBytes(length);
    }
    return false;
  }

  /** The rows of a page without lists that have no value. */
  public static BitSet nullsIn(StoredFile file, Page page) throws IOException {
    FullZipLayout layout = page.layout().getFullZip();
    Cursor cursor =
        new Cursor(layout, new BufferedInputStream(file.from(page.buffers().get(0).position())));
    BitSet nulls = new BitSet();
    for (int row = 0; layout.getDefinitionBits() > 0 && row < layout.getItems(); row++) {
      cursor.page.skipNBytes(cursor.next());
      nulls.set(row, cursor.definition > 0);
    }
    return nulls;
  }

  /** Mini-blocks cannot hold values that were compressed one by one, so these can be expanded. */
  static Items read(FullZipLayout layout, ByteBuffer page, Layers wider, boolean expand)
      throws IOException {
    int count = layout.getItems();
    boolean zstd = expand && Encodings.isZstd(layout.getValues());
    int[] repetitions = new int[count];
    int[] definitions = new int[count];
    int[] offsets = new int[count + 1];
    Bytes values = new Bytes();
    Cursor cursor =
        new Cursor(
            layout, new ByteArrayInputStream(page.array(), page.arrayOffset(), page.limit()));
    for (int item = 0; item < count; item++) {
      ByteBuffer value = ByteBuffer.wrap(cursor.page.readNBytes(Math.toIntExact(cursor.next())));
      repetitions[item] = cursor.repetition;
      definitions[item] = cursor.definition;
      offsets[item + 1] = values.put(zstd && value.hasRemaining() ? expand(value) : value).size();
    }
    return new Items(
        wider,
        repetitions,
        new Layers(layout.getLayersList()).translate(definitions, wider),
        zstd ? Encodings.variable(layout.getLengthBits()) : layout.getValues(),
        offsets,
        values.toBuffer());
  }

  /** Some whole rows of the items that were read from a page of that layout. */
  static Page.Content write(FullZipLayout original, Items items, int from, int to) {
    int definitionBits = Levels.bitsFor(items.layers.topLevel());
    FullZipLayout layout =
        original.toBuilder()
            .setDefinitionBits(definitionBits)
            .setItems(to - from)
            .setSlots(items.slots(from, to))
            .setValues(items.encoding)
            .clearLayers()
            .addAllLayers(items.layers.kinds())
            .build();
    int controlBytes = controlBytes(layout);
    int lengthBytes = layout.getLengthBits() / Byte.SIZE;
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
        PageLayout.newBuilder().setFullZip(layout).build());
  }

  private static int controlBytes(FullZipLayout layout) {
    int bits = layout.getRepetitionBits() + layout.getDefinitionBits();
    return bits == 0 ? 0 : bits <= Byte.SIZE ? 1 : bits <= Short.SIZE ? 2 : 4;
  }

  private static ByteBuffer expand(ByteBuffer value) {
    int length = Math.toIntExact(Bytes.number(value, Long.BYTES));
    return ByteBuffer.wrap(Zstd.decompress(new Bytes().put(value).toByteArray(), length));
  }
}
