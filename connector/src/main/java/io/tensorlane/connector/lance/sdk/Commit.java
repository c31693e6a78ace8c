package io.tensorlane.connector.lance.sdk;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Transaction;

/** Makes the fragments of an append, a create or a replace part of a table, in one new version. */
public final class Commit {
  private final FileSpec spec;
  private final Intent intent;
  private final CommitLoop loop;

  public Commit(FileSpec spec, Intent intent) {
    this(
        spec,
        intent,
        transaction -> CommitLoop.toLance(spec.table, Optional.of(spec.format), transaction));
  }

  Commit(FileSpec spec, Intent intent, Consumer<Transaction> store) {
    this.spec = spec;
    this.intent = intent;
    this.loop = new CommitLoop(spec.table, store);
  }

  /** Gives false, having changed nothing, if the intent was to create a table and there is one. */
  public boolean run(WrittenFragments written) {
    return run(written, Optional.empty());
  }

  /** Also gives false if the table holds that epoch already. */
  public boolean run(WrittenFragments written, Optional<Epoch> epoch) {
    Addition addition = new Addition(written, epoch);
    loop.run(addition);
    addition.progress.ifPresent(StreamProgress::finish);
    return !addition.declined;
  }

  /** Removes the files of a write that has failed, unless a version may hold them. */
  public void abandon(WrittenFragments written) {
    loop.abandon(written);
  }

  private final class Addition implements Change {
    private final WrittenFragments written;
    private final Optional<Epoch> epoch;
    private final Optional<StreamProgress> progress;
    private boolean declined;

    Addition(WrittenFragments written, Optional<Epoch> epoch) {
      this.written = written;
      this.epoch = epoch;
      this.progress = epoch.map(batch -> new StreamProgress(spec.table, batch));
    }

    @Override
    public Optional<Transaction> plan(@Nullable Dataset latest) {
      declined =
          latest != null
              && (intent instanceof Intent.Create
                  || progress.filter(stream -> stream.holdsBatch(latest)).isPresent());
      if (declined) {
        return Optional.empty();
      }
      written.requireFiles(spec.table);
      Transactions transactions = new Transactions(spec, written, epoch);
      if (latest == null) {
        if (intent instanceof Intent.Append append && append.existed()) {
          throw LanceException.dropped(spec.table);
        }
        return Optional.of(transactions.create());
      }
      if (!(intent instanceof Intent.Append append)) {
        return Optional.of(
            transactions.replace(latest, ((Intent.Replace) intent).keepsProperties()));
      }
      if (written.fragmentCount() > 0) {
        progress.ifPresent(stream -> stream.begin(latest, written));
      }
      return transactions.append(latest, append.newColumns(), /* exclusive= */ false);
    }

    @Override
    public boolean isIn(Dataset version) {
      return written.isIn(version);
    }
  }
}
