package io.tensorlane.lance.workaround;

import static io.tensorlane.lance.testing.Columns.int64;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.lance.datafile.CheckedFile;
import io.tensorlane.lance.datafile.FileMetadata;
import io.tensorlane.lance.datafile.Page;
import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.junit.jupiter.api.Test;
import org.lance.fragment.DataFile;

class HeldPagesCanary extends Canary {
  @Test
  void aWriterHoldsBackAllThatFitsAPageForEachField() throws Exception {
    Rows rows =
        Rows.of(
            IntStream.range(0, 40).mapToObj(i -> int64("c" + i)).toList(),
            1 << 14,
            i -> Collections.nCopies(40, i));
    Table table = table("t");
    try (VectorSchemaRoot batch = VectorSchemaRoot.create(rows.schema(), Rows.ALLOCATOR)) {
      rows.fill(batch);
      // These are 200 MB, and 5 MB for each field.
      table.create(
          new DictionaryProvider.MapDictionaryProvider(),
          batch,
          Collections.nCopies(40, (Runnable) () -> {}).toArray(Runnable[]::new));
    }
    DataFile file = table.fragments().get(0).getFiles().get(0);
    FileMetadata metadata = CheckedFile.of(table.handle(), file).metadata().orElseThrow();
    List<Page> pages = metadata.pages(0);

    assertThat(pages.stream().mapToLong(Page::rows).sum()).isEqualTo(40 << 14);
    fault(() -> assertThat(pages).hasSize(1));
  }
}
