package io.tensorlane.lance.datafile;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.lance.datafile.FileMessages.Encoding;
import io.tensorlane.lance.datafile.FileMessages.MiniBlockLayout;
import io.tensorlane.lance.datafile.FileMessages.PageLayout;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowSizesTest {
  private static final Encoding PACKED_LONGS =
      Encoding.newBuilder().setPackedInline(Encoding.Flat.newBuilder().setBits(64)).build();

  private static Page page(long rows, MiniBlockLayout.Builder blocks) {
    Extent small = new Extent(0, 100);
    return new Page(
        rows, List.of(small, small, small), PageLayout.newBuilder().setMiniBlock(blocks).build());
  }

  private static Page longs(long rows, long values) {
    return page(rows, MiniBlockLayout.newBuilder().setValues(PACKED_LONGS).setSlots(values));
  }

  @Test
  void countsPackedNumbersHoweverShortTheirPagesAre() {
    assertThat(RowSizes.densest(List.of(longs(1000, 25_000), longs(1000, 3000)), false))
        .isEqualTo(200);
    assertThat(RowSizes.densest(List.of(longs(1000, 25_000), longs(10, 3000)), false))
        .isEqualTo(2400);
  }

  @Test
  void takesAPageOfRepeatedStringsToBeFull() {
    Page strings =
        page(
            1024,
            MiniBlockLayout.newBuilder()
                .setValues(PACKED_LONGS)
                .setSlots(1024)
                .setDictionaryItems(2)
                .setDictionary(
                    Encoding.newBuilder()
                        .setVariable(Encoding.One.newBuilder().setInner(PACKED_LONGS))));

    assertThat(RowSizes.densest(List.of(strings, strings), false)).isEqualTo(8192);
  }
}
