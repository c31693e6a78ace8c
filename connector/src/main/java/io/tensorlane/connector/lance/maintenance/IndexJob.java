package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.connector.interop.TaskNumbers;
import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.commit.AddSegments;
import io.tensorlane.lance.commit.Change;
import io.tensorlane.lance.commit.CreateIndex;
import io.tensorlane.lance.commit.ExtendIndex;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.Segment;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.index.VectorModel;
import io.tensorlane.lance.search.SegmentWriter;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.workaround.IndexRebuild;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Builds and refreshes indexes in tasks. The driver holds only their models and their ids. */
record IndexJob(SparkSession spark, TableHandle table, Optional<Integer> segments) {
  /** Each further segment of a vector index is one more to search, so small ones do not pay. */
  private static final long LEAST_ROWS_A_TASK = 250_000;

  private static final long MOST_ROWS_A_TASK = 4_000_000;

  /** What was built. */
  record Outcome(long fragments, long segments) {
    static final Outcome NOTHING = new Outcome(0, 0);
  }

  /** Builds it from all rows of the latest version, for which the function plans it. */
  Outcome create(Function<Snapshot, IndexSpec> planner) {
    return retrying(
        () -> {
          Snapshot latest = table.latest();
          return build(
              latest, new IndexRebuild.Build(planner.apply(latest), idsOf(latest), Set.of(), null));
        });
  }

  /** Adds the fragments that it lacks or has wrong. */
  Outcome refresh(String name) {
    return retrying(() -> refresh(name, /* mayExtend= */ true));
  }

  private Outcome refresh(String name, boolean mayExtend) {
    Snapshot latest = table.latest();
    List<IndexRebuild.Step> steps = inTask(latest.version(), version -> stepsFor(version, name));
    IndexRebuild.Step step = steps.isEmpty() ? null : steps.get(0);
    if (step instanceof IndexRebuild.Build build) {
      return build(latest, build);
    } else if (mayExtend && step instanceof IndexRebuild.Extend extend) {
      commitInTask(() -> new ExtendIndex(name));
      // The column may have been updated while the index was extended.
      refresh(name, /* mayExtend= */ false);
      return new Outcome(extend.fragments(), 1);
    }
    return Outcome.NOTHING;
  }

  /** At most one. Finding it reads the index. */
  private static List<IndexRebuild.Step> stepsFor(TableVersion version, String name) {
    try (OpenVersion open = version.open()) {
      return version
          .table()
          .call(
              "update the index '%s' of".formatted(name),
              () -> TableIndex.named(open, name).flatMap(IndexRebuild::stepFor).stream().toList());
    }
  }

  private Outcome build(Snapshot source, IndexRebuild.Build build) {
    IndexSpec spec = build.spec();
    IndexSpec.Sharing sharing;
    try (OpenVersion open = source.version().open()) {
      sharing = spec.sharingIn(open);
    }
    table.location().requireWritable();
    if (sharing == IndexSpec.Sharing.NONE) {
      return buildWhole(source, build);
    }
    Set<Integer> wanted = Set.copyOf(build.fragments());
    List<FragmentSize> fragments =
        source.fragments().orElseThrow().stream()
            .filter(each -> wanted.contains(each.id()))
            .toList();
    List<List<Integer>> runs =
        FragmentSize.runs(
            fragments, sharing == IndexSpec.Sharing.ONE_SEGMENT ? 1 : tasksFor(fragments));
    SegmentWriter writer = new SegmentWriter(source.version(), spec);
    boolean absorbs = spec.kind().hasOneSegment();
    Set<UUID> kept = absorbs ? Set.of() : build.kept();
    List<Segment> built;
    if (runs.isEmpty()) {
      built = List.of();
      kept = build.kept();
    } else if (sharing == IndexSpec.Sharing.PARTS) {
      built =
          absorbs
              ? writeParts(writer, runs, idsOf(source), build.kept())
              : writeParts(writer, runs, build.fragments(), Set.of());
    } else {
      built = writeSegments(writer, runs, build.model());
    }
    if (built.isEmpty() && kept.isEmpty()) {
      return buildWhole(source, build);
    }
    table.commit(new AddSegments(source.version(), spec, built, kept));
    return new Outcome(wanted.size(), built.size());
  }

  private static List<Integer> idsOf(Snapshot table) {
    return table.fragments().orElse(List.of()).stream().map(FragmentSize::id).toList();
  }

  private Outcome buildWhole(Snapshot source, IndexRebuild.Build build) {
    IndexSpec spec = build.spec();
    List<Integer> all = idsOf(source);
    // A clone would commit through the table's catalog.
    if (all.isEmpty() || table.folder().isEmpty() || table.entry() != null) {
      commitInTask(() -> new CreateIndex(spec, null));
    } else {
      Segment built =
          inTask(new SegmentWriter(source.version(), spec), writer -> writer.writeWhole(all));
      table.commit(new AddSegments(source.version(), spec, List.of(built), Set.of()));
    }
    return new Outcome(build.fragments().size(), 1);
  }

  /** At most one segment, of all these fragments. Those in no run are in the absorbed segments. */
  private List<Segment> writeParts(
      SegmentWriter writer, List<List<Integer>> runs, List<Integer> fragments, Set<UUID> absorbed) {
    UUID id = writer.newId(fragments);
    List<Segment> parts = TaskNumbers.run(spark, runs, run -> writer.write(id, run, null));
    absorbed.forEach(segment -> inTask(segment, earlier -> writer.absorb(id, earlier)));
    return inTask(parts.get(0).whole(fragments), whole -> mergeOnce(writer, whole));
  }

  private List<Segment> writeSegments(
      SegmentWriter writer, List<List<Integer>> runs, @Nullable VectorModel known) {
    VectorModel model =
        known == null && writer.spec().kind().isVector()
            ? inTask(writer, SegmentWriter::train)
            : known;
    // Each attempt at a task has an id of its own.
    return TaskNumbers.run(spark, runs, run -> writer.write(writer.newId(run), run, model));
  }

  private static List<Segment> mergeOnce(SegmentWriter writer, Segment whole) {
    if (TaskContext.get().attemptNumber() > 0) {
      throw new LanceException(
          "The task that merged the parts of an index of %s was lost. Nothing was changed. Run it again."
              .formatted(writer.version().table()));
    }
    return writer.merge(whole).stream().toList();
  }

  private int tasksFor(List<FragmentSize> fragments) {
    long rows = fragments.stream().mapToLong(FragmentSize::liveRows).sum();
    long busy = Math.min(spark.sparkContext().defaultParallelism(), rows / LEAST_ROWS_A_TASK);
    return segments.orElse((int) Math.max(busy, 1 + rows / MOST_ROWS_A_TASK));
  }

  private interface ChangeMaker extends Supplier<Change>, Serializable {}

  /** Spark would wrap a conflict, and try the task again. */
  private void commitInTask(ChangeMaker change) {
    TableHandle target = table;
    List<CommitConflictException> conflicts =
        inTask(
            change,
            given -> {
              try {
                target.commit(given.get());
                return List.of();
              } catch (CommitConflictException e) {
                return List.of(e);
              }
            });
    if (!conflicts.isEmpty()) {
      throw conflicts.get(0);
    }
  }

  private <I, R> R inTask(I input, TaskNumbers.Work<I, R> work) {
    return TaskNumbers.run(spark, List.of(input), work).get(0);
  }

  private static Outcome retrying(Supplier<Outcome> build) {
    for (int attempt = 1; ; attempt++) {
      try {
        return build.get();
      } catch (CommitConflictException e) {
        if (attempt == CreateIndex.MAX_BUILDS) {
          throw e;
        }
      }
    }
  }
}
