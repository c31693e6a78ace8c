package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TableCommandsTest extends CommandTestBase {
  @Test
  void changesColumnsAndIndexes() {
    store("SELECT id, 'old' AS label FROM range(0, 4, 1, 2)", "lance", "t");

    assertThat(
            succeeds(
                    "add-columns",
                    "~/t",
                    "SELECT id, array(1F) AS v FROM range(3)",
                    "--key",
                    "id",
                    "--vector-columns",
                    "v:1:float16")
                .out())
        .containsPattern("rows_matched.*\\n(.*\\n)?3 +2 +2");
    succeeds("update-columns", "~/t", "SELECT 1L AS id, 'Cats' AS label", "--key", "id");
    succeeds("create-index", "~/t", "label", "fts", "--name", "words", "--stem", "false");
    assertThat(succeeds("show-indexes", "~/t").out())
        .containsPattern("words +\\[label] +INVERTED +2 +4 ");
    assertThat(ids(read("lance", "t").where("lance_match(label, 'cats')"))).containsExactly(1L);
    assertThat(ids(read("lance", "t").where("lance_match(label, 'cat')"))).isEmpty();
    succeeds("refresh-index", "~/t", "words");
    succeeds("drop-index", "~/t", "words");
    assertThat(fails(2, "drop-index", "~/t", "words")).contains("no index 'words'");
  }

  @Test
  void maintainsATable() {
    store("SELECT id FROM range(0, 30, 1, 3)", "lance", "my table");
    assertThat(succeeds("create-tag", "~/my table", "first").err()).contains("version 1 as first");
    assertThat(succeeds("optimize", "~/my table", "--deletion-threshold", "0").out())
        .containsPattern("fragments_removed[\\s\\S]*\\n3 +1 +30 +2");
    succeeds("create_index", "~/my table", "id", "btree");
    assertThat(succeeds("restore", "~/my table", "first").err()).contains("as version 4");
    assertThat(succeeds("history", "~/my table", "-n", "3").out().lines())
        .hasSize(5)
        .anyMatch(line -> line.matches("2 .*OPTIMIZE +30 +1 +\\[] +\\{}"));
    assertThat(succeeds("create-tag", "~/my table", "second", "--option", "version=2").err())
        .contains("version 2 as second");
    succeeds("delete-tag", "~/my table", "second");
    succeeds("delete-tag", "~/my table", "first");
    assertThat(succeeds("vacuum", "~/my table", "--retain-hours", "0", "--dry-run").out())
        .containsPattern("\\n3 +1 +\\d+ +true");
    assertThat(succeeds("vacuum", "~/my table", "--retain-hours", "0").out())
        .containsPattern("\\n3 +1 +\\d+ +false");
    assertThat(ids(read("lance", "my table"))).isEqualTo(range(30));

    assertThat(fails(2, "history", "~/absent")).contains("no Lance table");
    assertThat(fails(2, "vacuum", "~/my table", "--retain-hours", "-1")).contains("retain_hours");
    assertThat(fails(2, "restore", "~/my table", "1")).contains("no version 1");
  }
}
