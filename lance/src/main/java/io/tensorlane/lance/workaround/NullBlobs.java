package io.tensorlane.lance.workaround;

import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.CheckedFile;
import io.tensorlane.lance.datafile.FileMessages;
import io.tensorlane.lance.datafile.FileMetadata;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.datafile.Page;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.storage.StoredFile;
import io.tensorlane.lance.workaround.pages.FullZip;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.fragment.DataFile;

/**
 * For the blobs of format 2.2, a scan gives a null the place and the length 0, as it does an empty
 * value at the start of a file. The file's pages tell them apart.
 */
public final class NullBlobs {
  private final OpenVersion version;
  private final String column;
  private int fragment = -1;
  private IntPredicate nulls = row -> true;

  public NullBlobs(OpenVersion version, String column) {
    this.version = version;
    this.column = column;
  }

  /** For a row that has only zeros. Where the file is out of reach it is null, as for Lance. */
  public boolean isNull(long address) {
    if (Hits.fragmentOf(address) != fragment) {
      fragment = Hits.fragmentOf(address);
      nulls = version.table().call("read", this::findNulls);
    }
    return nulls.test((int) address);
  }

  private IntPredicate findNulls() {
    List<Field> columns = SchemaExport.withIds(version);
    int id = FieldIds.of(columns.get(Names.of(columns).indexOf(column))).orElseThrow();
    for (DataFile file : version.dataset().getFragment(fragment).metadata().getFiles()) {
      int position = IntStream.of(file.getFields()).boxed().toList().indexOf(id);
      Optional<FileMetadata> metadata =
          position < 0 ? Optional.empty() : CheckedFile.of(version.table(), file).metadata();
      if (metadata.isPresent()) {
        return FragmentFiles.read(
            FragmentFiles.holderOf(version.table(), file).orElseThrow(),
            FragmentFiles.pathOf(file),
            stored ->
                nullsIn(stored, metadata.get().pages(file.getColumnIndices()[position]))::get);
      }
    }
    return row -> true;
  }

  private static BitSet nullsIn(StoredFile file, List<Page> pages) throws IOException {
    BitSet nulls = new BitSet();
    int first = 0;
    for (Page page : pages) {
      int start = first;
      first += (int) page.rows();
      if (page.layout().hasFullZip()) {
        FullZip.nullsIn(file, page).stream().forEach(row -> nulls.set(start + row));
      } else if (page.layers().stream().anyMatch(layer -> layer != FileMessages.Layer.VALID_ITEM)) {
        nulls.set(start, first);
      }
    }
    return nulls;
  }
}
