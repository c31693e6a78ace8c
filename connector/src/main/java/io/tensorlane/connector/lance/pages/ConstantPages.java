package io.tensorlane.connector.lance.pages;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The layout for values that are all null, or from format 2.2 on all equal. The last two buffers
 * hold the repetition and the definition levels.
 */
final class ConstantPages {
  static final int LAYERS = 5;

  private static final int REPETITIONS = 7;
  private static final int DEFINITIONS = 8;
  private static final int REPETITION_COUNT = 9;
  private static final int DEFINITION_COUNT = 10;

  private ConstantPages() {}

  /** Lance before 7.0 takes the items of such a page of format 2.1 for its rows. */
  static boolean hasLongRows(Page page) {
    return page.buffers().get(0).length() > page.rows() * Short.BYTES;
  }

  /** A page of format 2.1, with a blank for each null. */
  static Items read(Page.Content page, Layers wider, ValueShape shape) throws UnfitPageException {
    int[] definitions = definitions(page, wider);
    int topSlotLevel = wider.topSlotLevel();
    int[] offsets = new int[definitions.length + 1];
    for (int item = 0; item < definitions.length; item++) {
      long end = (long) offsets[item] + (definitions[item] <= topSlotLevel ? shape.slotBytes() : 0);
      if (end > PageRepair.MAX_BLANK_BYTES) {
        throw new UnfitPageException();
      }
      offsets[item + 1] = (int) end;
    }
    return new Items(
        wider,
        Levels.read(Proto.EMPTY, page.buffers().get(0), definitions.length),
        definitions,
        shape.encoding(),
        offsets,
        ByteBuffer.allocate(offsets[definitions.length]));
  }

  static Page.Content widen(Page.Content page, Layers wider) throws UnfitPageException {
    int[] definitions = definitions(page, wider);
    Bytes plain = new Bytes();
    IntStream.of(definitions).forEach(level -> plain.put(level, Short.BYTES));
    List<ByteBuffer> buffers = new ArrayList<>(page.buffers());
    buffers.set(buffers.size() - 1, plain.toBuffer());
    Proto layout =
        page.encoding().message(Page.CONSTANT).with(LAYERS, wider.toNumbers()).without(DEFINITIONS);
    return new Page.Content(
        page.rows(),
        buffers,
        Proto.EMPTY.with(
            Page.CONSTANT,
            layout.has(REPETITION_COUNT)
                ? layout.with(DEFINITION_COUNT, definitions.length)
                : layout));
  }

  private static int[] definitions(Page.Content page, Layers wider) throws UnfitPageException {
    Proto layout = page.encoding().message(Page.CONSTANT);
    ByteBuffer repetitions = page.buffers().get(page.buffers().size() - 2);
    ByteBuffer stored = page.buffers().get(page.buffers().size() - 1);
    int count =
        layout.has(REPETITIONS)
            ? Math.toIntExact(layout.number(REPETITION_COUNT))
            : repetitions.remaining() / Short.BYTES;
    return stored.hasRemaining()
        ? Layers.of(layout.numbers(LAYERS))
            .translate(Levels.read(layout.message(DEFINITIONS), stored, count), wider)
        : new int[count];
  }
}
