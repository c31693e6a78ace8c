package io.tensorlane.lance.workaround.pages;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.lance.datafile.Extent;
import io.tensorlane.lance.datafile.FileMessages.FullZipLayout;
import io.tensorlane.lance.datafile.FileMessages.StoredPage;
import io.tensorlane.lance.datafile.FileMetadata;
import io.tensorlane.lance.datafile.Page;
import io.tensorlane.lance.storage.StoredFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.hadoop.io.IOUtils;

/**
 * Copies a new data file with other pages in place of those that Lance 7.0.0 would misread, or in
 * format 2.1 Lance 0.38. Both write sound pages of lists that they cannot read, and no hint makes
 * them write others. The new pages hold the same values in layouts that the format already has.
 */
public final class PageRepair {
  /** Bounds the memory for a page of nulls that each take a vector's room. */
  static final int MAX_BLANK_BYTES = 256 << 20;

  private static final int ALIGNMENT = 64;

  private final StoredFile file;
  private final FileMetadata metadata;
  private final Map<Integer, Field> fields;
  private final boolean forOldReaders;

  /** The pages to replace by their column and number, and the layers that they are to have. */
  private final Map<List<Integer>, Layers> faulty = new HashMap<>();

  private long written;

  /** The file is of format 2.1 or later, and the fields go by the numbers of its columns. */
  public PageRepair(
      StoredFile file, FileMetadata metadata, Map<Integer, Field> fields, int minorVersion)
      throws IOException {
    this.file = file;
    this.metadata = metadata;
    this.fields = fields;
    forOldReaders = minorVersion == 1;
    for (int column : fields.keySet()) {
      findFaults(column);
    }
  }

  public boolean isNeeded() {
    return !faulty.isEmpty();
  }

  /** Writes the whole file, once. */
  public void writeTo(OutputStream out) throws IOException {
    // Blobs lie between the pages, and must keep their places.
    boolean keepsPlaces =
        fields.values().stream().anyMatch(field -> field != null && FieldKeys.isBlob(field));
    if (keepsPlaces) {
      written = metadata.buffers().get(0).position();
      IOUtils.copyBytes(file.from(0), out, written, /* close= */ false);
    }
    List<ByteBuffer> columns = new ArrayList<>();
    for (int column = 0; column < metadata.columnCount(); column++) {
      List<StoredPage> pages = new ArrayList<>();
      List<Page> old = metadata.pages(column);
      long row = 0;
      for (int number = 0; number < old.size(); number++) {
        if (keepsPlaces && !faulty.containsKey(List.of(column, number))) {
          pages.add(old.get(number).stored(row));
          row += old.get(number).rows();
          continue;
        }
        for (Page.Content page : replacementsOf(old.get(number), column, number)) {
          pages.add(new Page(page.rows(), put(out, page.buffers()), page.layout()).stored(row));
          row += page.rows();
        }
      }
      columns.add(
          ByteBuffer.wrap(
              metadata.column(column).toBuilder()
                  .clearPages()
                  .addAllPages(pages)
                  .build()
                  .toByteArray()));
    }
    List<Extent> buffers = put(out, read(metadata.buffers()));
    List<Extent> places = put(out, columns);
    Bytes end = new Bytes();
    places.forEach(at -> end.put(at.position(), Long.BYTES).put(at.length(), Long.BYTES));
    long bufferTable = written + end.size();
    buffers.forEach(at -> end.put(at.position(), Long.BYTES).put(at.length(), Long.BYTES));
    end.put(places.get(0).position(), Long.BYTES)
        .put(written, Long.BYTES)
        .put(bufferTable, Long.BYTES)
        .put(metadata.footer().position(3 * Long.BYTES))
        .writeTo(out);
  }

  private void findFaults(int column) throws IOException {
    List<Page> pages = metadata.pages(column);
    List<Layers> layers = pages.stream().map(page -> new Layers(page.layers())).toList();
    if (layers.stream().anyMatch(each -> each.lists() == 0) || pages.isEmpty()) {
      return;
    }
    Layers all = layers.stream().reduce(Layers::withNullStructsOf).orElseThrow();
    for (int number : IntStream.range(0, pages.size()).toArray()) {
      Layers own = layers.get(number);
      Layers wider = own.withNullStructsOf(all);
      if (!wider.equals(own)
          || own.miscountsStructs()
          || (forOldReaders && own.losesLists())
          || needsOtherLayout(pages.get(number), column, own)) {
        faulty.put(List.of(column, number), wider.withLevelForEachList());
      }
    }
  }

  private boolean needsOtherLayout(Page page, int column, Layers layers) throws IOException {
    ArrowType type = fieldOf(column).getType();
    if (page.layout().hasConstant()) {
      return forOldReaders && !(type instanceof ArrowType.Null) && ConstantPages.hasLongRows(page);
    }
    // Lance 7.0.0 zips a boolean as a byte, which 0.38 takes for eight.
    return (page.layout().hasFullZip() && forOldReaders && type instanceof ArrowType.Bool)
        || FullZip.misplacesValues(file, page, layers);
  }

  private List<Page.Content> replacementsOf(Page old, int column, int number) throws IOException {
    Page.Content page = new Page.Content(old.rows(), read(old.buffers()), old.layout());
    Layers wider = faulty.get(List.of(column, number));
    try {
      if (wider == null) {
        return List.of(page);
      } else if (old.layout().hasMiniBlock()) {
        return List.of(MiniBlocks.widen(page, wider));
      }
      boolean split = needsOtherLayout(old, column, wider);
      FullZipLayout zipped = old.layout().getFullZip();
      if (old.layout().hasConstant() && !split) {
        return List.of(ConstantPages.widen(page, wider));
      } else if (old.layout().hasConstant()) {
        ValueShape shape = ValueShape.of(fieldOf(column));
        return new PageSplit(ConstantPages.read(page, wider, shape), shape, zipped).pages();
      }
      Items items = FullZip.read(zipped, page.buffers().get(0), wider, split);
      return split
          ? new PageSplit(items, ValueShape.of(fieldOf(column)), zipped).pages()
          : List.of(FullZip.write(zipped, items, 0, items.count()));
    } catch (UnfitPageException e) {
      // The check of the finished file refuses it if Lance 7.0.0 would misread it.
      return List.of(page);
    }
  }

  private Field fieldOf(int column) {
    return requireNonNull(fields.get(column));
  }

  private List<ByteBuffer> read(List<Extent> extents) throws IOException {
    List<ByteBuffer> buffers = new ArrayList<>();
    for (Extent extent : extents) {
      buffers.add(extent.read(file));
    }
    return buffers;
  }

  private List<Extent> put(OutputStream out, List<ByteBuffer> buffers) throws IOException {
    List<Extent> extents = new ArrayList<>();
    for (ByteBuffer buffer : buffers) {
      int padding = Math.floorMod(-buffer.remaining(), ALIGNMENT);
      out.write(buffer.array(), buffer.arrayOffset() + buffer.position(), buffer.remaining());
      out.write(new byte[padding]);
      extents.add(new Extent(written, buffer.remaining()));
      written += buffer.remaining() + padding;
    }
    return extents;
  }
}
