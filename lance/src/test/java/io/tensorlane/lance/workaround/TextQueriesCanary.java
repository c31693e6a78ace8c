package io.tensorlane.lance.workaround;

import static io.tensorlane.lance.testing.Columns.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.lance.commit.CreateIndex;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.ScanOptions;

class TextQueriesCanary extends Canary {
  private List<Object> find(String words, FullTextQuery.Operator operator, int fuzziness) {
    List<String> texts = List.of("quick brown foxes", "quack", "brawn");
    Table table = create(UUID.randomUUID().toString(), Rows.of(text("t"), 3, texts::get));
    table
        .handle()
        .commit(
            new CreateIndex(
                new IndexSpec("i", "t", IndexSpec.Kind.INVERTED, TextIndex.DEFAULTS), null));
    return table.scan(
        new ScanOptions.Builder()
            .fullTextQuery(
                FullTextQuery.match(words, "t", 1, Optional.of(fuzziness), 50, operator, 0)));
  }

  @Test
  void andIgnoresAWordThatTheIndexLacks() {
    assertThat(find("quick brawn", FullTextQuery.Operator.AND, 0)).isEmpty();
    fault(() -> assertThat(find("quick absent", FullTextQuery.Operator.AND, 0)).hasSize(1));
  }

  @Test
  void aFuzzyAndFindsNothing() {
    assertThat(find("quick brown", FullTextQuery.Operator.AND, 0)).hasSize(1);
    fault(() -> assertThat(find("quick brown", FullTextQuery.Operator.AND, 1)).isEmpty());
  }

  @Test
  void aFuzzyWordMissesItself() {
    assertThat(find("foxes", FullTextQuery.Operator.OR, 0)).hasSize(1);
    fault(() -> assertThat(find("foxes", FullTextQuery.Operator.OR, 1)).isEmpty());
  }
}
