package io.tensorlane.connector.lance.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** Some rows of one column: where their buffers lie, and the message that says how to read them. */
record Page(long rows, List<Extent> buffers, Proto encoding) {
  /** The field of a column's metadata that lists its pages. */
  static final int IN_COLUMN = 2;

  // From format 2.1 on, the encoding holds one of these layouts.
  static final int MINI_BLOCK = 1;
  static final int CONSTANT = 2;
  static final int FULL_ZIP = 3;

  private static final String TYPE = "/lance.encodings21.PageLayout";
  private static final int POSITIONS = 1;
  private static final int LENGTHS = 2;
  private static final int ROWS = 3;
  private static final int ENCODING = 4;
  private static final int FIRST_ROW = 5;

  /** A page that is yet to be written. */
  record Content(long rows, List<ByteBuffer> buffers, Proto encoding) {}

  static Page of(Proto page) {
    long[] positions = page.numbers(POSITIONS);
    long[] lengths = page.numbers(LENGTHS);
    return new Page(
        page.number(ROWS),
        IntStream.range(0, positions.length)
            .mapToObj(i -> new Extent(positions[i], lengths[i]))
            .toList(),
        page.message(ENCODING).message(2).message(1).message(2));
  }

  /** For format 2.1 or later. */
  Proto toProto(long firstRow) {
    Proto any = Proto.EMPTY.with(1, ByteBuffer.wrap(TYPE.getBytes(UTF_8))).with(2, encoding);
    return Proto.EMPTY
        .with(POSITIONS, buffers.stream().mapToLong(Extent::position).toArray())
        .with(LENGTHS, buffers.stream().mapToLong(Extent::length).toArray())
        .with(ROWS, rows)
        .with(ENCODING, Proto.EMPTY.with(2, Proto.EMPTY.with(1, any)))
        .with(FIRST_ROW, firstRow);
  }

  long storedBytes() {
    return buffers.stream().mapToLong(Extent::length).sum();
  }

  /** None for a page of blobs. */
  Layers layers() {
    return Layers.of(
        encoding.has(MINI_BLOCK)
            ? encoding.message(MINI_BLOCK).numbers(MiniBlocks.LAYERS)
            : encoding.has(FULL_ZIP)
                ? encoding.message(FULL_ZIP).numbers(FullZip.LAYERS)
                : encoding.message(CONSTANT).numbers(ConstantPages.LAYERS));
  }
}
