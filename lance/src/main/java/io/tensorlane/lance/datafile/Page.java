package io.tensorlane.lance.datafile;

import com.google.protobuf.InvalidProtocolBufferException;
import io.tensorlane.lance.datafile.FileMessages.Layer;
import io.tensorlane.lance.datafile.FileMessages.PageLayout;
import io.tensorlane.lance.datafile.FileMessages.StoredPage;
import io.tensorlane.lance.datafile.FileMessages.Wrapped;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** Some rows of one column: where their buffers lie, and from format 2.1 on how to read them. */
public record Page(long rows, List<Extent> buffers, PageLayout layout) {
  public static final String LAYOUT_TYPE = "/lance.encodings21.PageLayout";

  /** Lance ends a page once it has this much, before compression. */
  public static final long FULL_BYTES = 8 << 20;

  /** A page that is yet to be written. */
  public record Content(long rows, List<ByteBuffer> buffers, PageLayout layout) {}

  public static Page of(StoredPage page) throws InvalidProtocolBufferException {
    Wrapped.Typed encoding = page.getEncoding().getInline().getTyped();
    return new Page(
        page.getRows(),
        IntStream.range(0, page.getBufferPositionsCount())
            .mapToObj(i -> new Extent(page.getBufferPositions(i), page.getBufferLengths(i)))
            .toList(),
        encoding.getType().equals(LAYOUT_TYPE)
            ? PageLayout.parseFrom(encoding.getContent())
            : PageLayout.getDefaultInstance());
  }

  public StoredPage stored(long firstRow) {
    Wrapped.Typed.Builder typed =
        Wrapped.Typed.newBuilder().setType(LAYOUT_TYPE).setContent(layout.toByteString());
    return StoredPage.newBuilder()
        .addAllBufferPositions(buffers.stream().map(Extent::position).toList())
        .addAllBufferLengths(buffers.stream().map(Extent::length).toList())
        .setRows(rows)
        .setEncoding(Wrapped.newBuilder().setInline(Wrapped.Inline.newBuilder().setTyped(typed)))
        .setFirstRow(firstRow)
        .build();
  }

  /** From the innermost. None for a page of blobs. */
  public List<Layer> layers() {
    return layout.hasMiniBlock()
        ? layout.getMiniBlock().getLayersList()
        : layout.hasFullZip()
            ? layout.getFullZip().getLayersList()
            : layout.getConstant().getLayersList();
  }

  long storedBytes() {
    return buffers.stream().mapToLong(Extent::length).sum();
  }
}
