package io.tensorlane.lance.commit;

import static io.tensorlane.lance.testing.Columns.int64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.search.SegmentWriter;
import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Update;

/** A rival commits after an index's build has opened the table. */
class CreateIndexTest {
  @TempDir Path folder;

  private static Rows rows(int shop) {
    return Rows.of(List.of(int64("id"), int64("shop")), 10, id -> List.of(id, shop));
  }

  private Table table() {
    return new Table(folder.toString());
  }

  private static final IndexSpec SHOPS =
      new IndexSpec("shop_idx", "shop", IndexSpec.Kind.ZONEMAP, Map.of());

  /** The rival comes once the change has checked the latest version, or else before that. */
  private void buildDuring(boolean inSegments, boolean late, Runnable rival) {
    table().overwrite(rows(1));
    TableVersion scanned = table().handle().latest().version();
    SegmentWriter writer = new SegmentWriter(scanned, SHOPS);
    Change change =
        inSegments
            ? new AddSegments(
                scanned,
                SHOPS,
                List.of(writer.write(writer.newId(List.of(0)), List.of(0), null)),
                Set.of())
            : new CreateIndex(SHOPS, null);
    if (!late) {
      rival.run();
    }
    new CommitLoop(
            table().handle(),
            attempt -> {
              if (table().get(Dataset::version) == 1) {
                rival.run();
              }
              attempt.run();
            })
        .run(change);
  }

  private void assertNoIndexIsLeft(boolean inSegments, boolean late, Runnable rival) {
    assertThatThrownBy(() -> buildDuring(inSegments, late, rival))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("the column 'shop'");
    assertThat(table().get(Dataset::listIndexes)).isEmpty();
    if (!late) {
      assertThat(table().get(Dataset::version)).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "true, true, false",
    "false, true, false",
    "true, true, true",
    "false, true, true",
    "true, false, true",
    "false, false, true"
  })
  void anUpdateInPlaceLeavesNoIndex(boolean asMerge, boolean inSegments, boolean late) {

    List<FragmentMetadata> updated =
        List.of(new FragmentMetadata(0, table().write(rows(2)).get(0).getFiles(), 10L, null, null));
    Operation update =
        asMerge
            ? Merge.builder().schema(rows(2).schema()).fragments(updated).build()
            : Update.builder()
                .updatedFragments(updated)
                .fieldsModified(new long[] {0, 1})
                .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
                .build();
    assertNoIndexIsLeft(inSegments, late, () -> table().commit(update));
    assertThat(table().where("shop = 2")).hasSize(10);
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, true"})
  void aDroppedColumnLeavesNoIndex(boolean inSegments, boolean late) {
    assertNoIndexIsLeft(
        inSegments, late, () -> table().run(dataset -> dataset.dropColumns(List.of("shop"))));
  }

  @Test
  void anAppendIsNoConflict() {
    buildDuring(true, false, () -> table().append(rows(2)));
    assertThat(table().get(Dataset::listIndexes)).containsExactly("shop_idx");
    assertThat(table().where("shop = 2")).hasSize(10);
  }
}
