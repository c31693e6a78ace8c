package io.tensorlane.lance.datafile;

import io.tensorlane.lance.datafile.FileMessages.Encoding;
import io.tensorlane.lance.datafile.FileMessages.FullZipLayout;
import io.tensorlane.lance.datafile.FileMessages.MiniBlockLayout;
import java.util.List;

/**
 * Tells from a column's pages how large its rows are in memory, wherever in the file the largest
 * lie.
 */
final class RowSizes {

  /** Lance compresses a page's values one by one only if some are this large. */
  private static final long COMPRESSED_VALUE_BYTES = 32 << 10;

  private RowSizes() {}

  /** The average bytes of a row, in the page where that is highest. */
  static double densest(List<Page> pages, boolean ofFormat20) {
    double densest = 0;
    for (int number = 0; number < pages.size(); number++) {
      Page page = pages.get(number);
      double bytes = ofFormat20 ? 0 : exactBytes(page);
      if (bytes == 0) {
        boolean full = number < pages.size() - 1 && (ofFormat20 || hidesItsSize(page));
        bytes =
            Math.max(
                ofFormat20 ? (double) page.storedBytes() : leastBytes(page),
                full ? (double) Page.FULL_BYTES : 0);
      }
      densest = Math.max(densest, bytes / Math.max(1, page.rows()));
    }
    return densest;
  }

  /** 0 unless all values have one width. A wide table's pages are far from full. */
  private static double exactBytes(Page page) {
    if (page.layout().hasConstant() && page.storedBytes() == 0) {
      return (double) page.rows() * (Long.BYTES + page.layout().getConstant().getValue().size());
    }
    MiniBlockLayout blocks = page.layout().getMiniBlock();
    return (double) blocks.getSlots()
        * bits(blocks.hasDictionary() ? blocks.getDictionary() : blocks.getValues())
        / Byte.SIZE;
  }

  /** Of a decoded value, or 0 if that varies. */
  private static double bits(Encoding values) {
    return switch (values.getKindCase()) {
      case FLAT -> (double) values.getFlat().getBits();
      case PACKED -> (double) values.getPacked().getUnpackedBits();
      case PACKED_INLINE -> (double) values.getPackedInline().getBits();
      case RUNS -> bits(values.getRuns().getValues());
      case BYTE_STREAMS -> bits(values.getByteStreams().getInner());
      case COMPRESSED -> bits(values.getCompressed().getValues());
      case VECTOR ->
          (double) values.getVector().getLength() * bits(values.getVector().getElements());
      default -> 0;
    };
  }

  private static double leastBytes(Page page) {
    MiniBlockLayout blocks = page.layout().getMiniBlock();
    FullZipLayout zipped = page.layout().getFullZip();
    double valueBytes =
        blocks.hasDictionary()
            ? page.buffers().get(2).length() / (double) Math.max(1, blocks.getDictionaryItems())
            : 1;
    return Math.max(
        (double) page.storedBytes(),
        zipped.getValues().hasCompressed()
            ? (double) zipped.getSlots() * COMPRESSED_VALUE_BYTES
            : blocks.getSlots() * valueBytes);
  }

  /** A page that holds its values plainly may be short because a repair has split it. */
  private static boolean hidesItsSize(Page page) {
    MiniBlockLayout blocks = page.layout().getMiniBlock();
    Encoding values =
        page.layout().hasMiniBlock() ? blocks.getValues() : page.layout().getFullZip().getValues();
    return blocks.hasDictionary()
        ? blocks.getDictionaryItems() < blocks.getSlots()
        : !(values.hasFlat() || values.hasVariable() || values.hasVector() || values.hasFsst());
  }
}
