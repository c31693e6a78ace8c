package io.tensorlane.connector.lance.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.connector.lance.store.LocalLocation;
import io.tensorlane.connector.lance.store.ObjectStoreLocation;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.lance.LanceTestBase;
import io.tensorlane.serializer.arrow.BatchBuilder;
import io.tensorlane.serializer.arrow.WriteRules;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.lance.Transaction;

/** Forces each race and failure of a commit, by acting between its planning and its store. */
class CommitTest extends LanceTestBase {
  private static final StructType ID = StructType.fromDDL("id bigint");
  private static final Intent APPEND = new Intent.Append(true, Set.of());

  private FileSpec spec() {
    Schema schema =
        new Schema(FieldIds.number(List.of(new ArrowSchemas(false).fieldOf(ID.fields()[0])), 0));
    return new FileSpec(new LocalLocation(path()), schema, FormatVersion.V2_1, 100, 1 << 20);
  }

  private WrittenFragments write(long id) throws InterruptedException {
    try (TaskFragments task = new TaskFragments(spec());
        BatchBuilder batch =
            new BatchBuilder(
                ID, spec().schema().getFields(), new WriteRules(false, true), task.allocator())) {
      batch.append(new GenericInternalRow(new Object[] {id}));
      task.write(batch);
      return task.finish();
    }
  }

  /** Lets a rival commit just before the first attempt. */
  private Consumer<Transaction> after(Runnable rival) {
    AtomicBoolean first = new AtomicBoolean(true);
    return transaction -> {
      if (first.getAndSet(false)) {
        rival.run();
      }
      CommitLoop.toLance(spec().table(), Optional.of(FormatVersion.V2_1), transaction);
    };
  }

  @Test
  void aCreateDoesNotReplaceATableThatJustAppeared() throws Exception {
    assertThat(
            new Commit(spec(), new Intent.Create(), after(() -> append("SELECT 0L AS id")))
                .run(write(9)))
        .isFalse();
    assertThat(ids(load())).containsExactly(0L);
    assertThat(latestVersion()).isEqualTo(1);
  }

  @Test
  void anAppendThatLosesTheCreateIsAppended() throws Exception {
    new Commit(spec(), new Intent.Append(false, Set.of()), after(() -> append("SELECT 0L AS id")))
        .run(write(1));
    assertThat(ids(load())).isEqualTo(range(2));
  }

  @Test
  void anAppendIsRefusedAfterARivalChangedTheColumns() throws Exception {
    append("SELECT 0L AS id");
    WrittenFragments written = write(1);
    Commit commit =
        new Commit(
            spec(),
            APPEND,
            after(
                () ->
                    writer(spark.sql("SELECT 5L AS other, 6L AS id"))
                        .mode(SaveMode.Overwrite)
                        .save(path())));
    assertThatThrownBy(() -> commit.run(written))
        .hasMessageContaining("Another job changed the columns");
    commit.abandon(written);
    assertThat(json(load())).containsExactly("{'other':5,'id':6}");
    assertThat(dataFiles()).hasSize(2);
  }

  @Test
  void anAppendIsRefusedAfterTheTableWasMadeAgain() throws Exception {
    append("SELECT 0L AS id");
    WrittenFragments written = write(1);
    org.lance.Dataset.drop(path(), Map.of());
    append("SELECT 7L AS id");
    assertThatThrownBy(() -> new Commit(spec(), APPEND).run(written))
        .hasMessageContaining("was removed during this write");
    assertThat(ids(load())).containsExactly(7L);
  }

  @Test
  void aFailedCommitRemovesItsFiles() throws Exception {
    append("SELECT 0L AS id");
    WrittenFragments written = write(1);
    Commit commit =
        new Commit(
            spec(),
            APPEND,
            transaction -> {
              throw new IllegalStateException("disk full");
            });
    assertThatThrownBy(() -> commit.run(written))
        .hasMessageContainingAll("Could not commit", "disk full");
    commit.abandon(written);
    assertThat(dataFiles()).hasSize(1);
    assertThat(ids(load())).containsExactly(0L);
  }

  @Test
  void aCommitThatLandsAndThenReportsAFailureIsThereOnce() throws Exception {
    append("SELECT 0L AS id");
    Consumer<Transaction> lying =
        transaction -> {
          CommitLoop.toLance(spec().table(), Optional.of(FormatVersion.V2_1), transaction);
          try (org.lance.Dataset table = org.lance.Dataset.open(path())) {
            table.compact();
          }
          throw new IllegalStateException("500 Internal Server Error");
        };
    assertThat(new Commit(spec(), APPEND, lying).run(write(1))).isTrue();
    assertThat(ids(load())).isEqualTo(range(2));
  }

  @Test
  void aMessageHoldsNoSecret() {
    TableLocation table =
        new ObjectStoreLocation(
            "gs://bucket/table", Map.of("secret_access_key", "hunter2", "region", "here"), null);
    assertThat(
            LanceException.of(
                "open", table, new IOException("hunter2 is refused here, /src/io.rs:1:2")))
        .hasMessage("Could not open the Lance table gs://bucket/table: ***** is refused here");
  }
}
