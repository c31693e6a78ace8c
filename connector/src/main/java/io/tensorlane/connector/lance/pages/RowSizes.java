package io.tensorlane.connector.lance.pages;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Tells from a column's pages how large its rows are in memory, wherever in the file the largest
 * lie.
 */
public final class RowSizes {
  /** Lance ends a page once it has this much, before compression. */
  private static final double PAGE_BYTES = 8 << 20;

  /** Lance compresses a page's values one by one only if some are this large. */
  private static final long COMPRESSED_VALUE_BYTES = 32 << 10;

  private RowSizes() {}

  /** The average bytes of a row, in the page where that is highest. */
  public static double densest(FileMetadata file, int column, boolean ofFormat20) {
    List<Page> pages = file.pages(column);
    double densest = 0;
    for (int number = 0; number < pages.size(); number++) {
      Page page = pages.get(number);
      boolean full = number < pages.size() - 1 && (ofFormat20 || hidesItsSize(page));
      double bytes =
          Math.max(
              ofFormat20 ? (double) page.storedBytes() : leastBytes(page), full ? PAGE_BYTES : 0);
      densest = Math.max(densest, bytes / Math.max(1, page.rows()));
    }
    return densest;
  }

  private static double leastBytes(Page page) {
    Proto blocks = page.encoding().message(Page.MINI_BLOCK);
    Proto zipped = page.encoding().message(Page.FULL_ZIP);
    double valueBytes =
        blocks.has(MiniBlocks.DICTIONARY)
            ? page.buffers().get(2).length()
                / (double) Math.max(1, blocks.number(MiniBlocks.DICTIONARY_ITEMS))
            : 1;
    return Math.max(
        (double) page.storedBytes(),
        zipped.message(FullZip.VALUES).has(Encodings.GENERAL)
            ? (double) zipped.number(FullZip.SLOTS) * COMPRESSED_VALUE_BYTES
            : blocks.number(MiniBlocks.SLOTS) * valueBytes);
  }

  /** Pages that hold their values plainly may be short for other reasons: see {@link PageSplit}. */
  private static boolean hidesItsSize(Page page) {
    Proto blocks = page.encoding().message(Page.MINI_BLOCK);
    Proto values =
        page.encoding().has(Page.MINI_BLOCK)
            ? blocks.message(MiniBlocks.VALUES)
            : page.encoding().message(Page.FULL_ZIP).message(FullZip.VALUES);
    return blocks.has(MiniBlocks.DICTIONARY)
        ? blocks.number(MiniBlocks.DICTIONARY_ITEMS) < blocks.number(MiniBlocks.SLOTS)
        : IntStream.of(Encodings.FLAT, Encodings.VARIABLE, Encodings.VECTOR, Encodings.FSST)
            .noneMatch(values::has);
  }
}
