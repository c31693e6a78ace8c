package io.tensorlane.lance.workaround;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.lance.Ref;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

class InheritedIndexesCanary extends Canary {
  @Test
  void aBranchOfABranchLosesTheIndexOfMain() {
    IndexParams btree =
        IndexParams.builder().setScalarIndexParams(ScalarIndexParams.create("btree", "{}")).build();
    Table main =
        create("t", Rows.ids(0, 5))
            .run(
                dataset ->
                    dataset.createIndex(
                        IndexOptions.builder(List.of("id"), IndexType.BTREE, btree).build()))
            .run(dataset -> dataset.createBranch("a", Ref.ofMain(2)).close());
    Table parent =
        new Table(main.uri() + "/tree/a")
            .run(dataset -> dataset.createBranch("b", Ref.ofBranch("a", 2)).close());
    assertThat(parent.<Long>get(dataset -> dataset.countRows("id = 1"))).isEqualTo(1);

    Table child = new Table(main.uri() + "/tree/b");
    fault(
        () ->
            assertThatThrownBy(() -> child.get(dataset -> dataset.countRows("id = 1")))
                .hasMessageContaining("tree/a/_indices"));
  }
}
