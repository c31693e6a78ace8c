package io.tensorlane.connector.lance.sdk;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Rewrite;
import org.lance.operation.RewriteGroup;

/** Puts new fragments in the place of others with the same rows. */
public final class RewriteCommit implements Change {
  /** The ids are in ascending order. */
  public record Group(List<Integer> replaced, WrittenFragments written) {}

  private final FileSpec spec;
  private final Map<Integer, FragmentMetadata> before;
  private final List<Group> groups;
  private List<Group> planned = List.of();

  private RewriteCommit(TableVersion scanned, FileSpec spec, List<Group> groups) {
    this.spec = spec;
    this.groups = groups;
    try (Dataset version = Datasets.open(scanned)) {
      before = Fragments.of(spec.table, version);
    }
  }

  /** Gives the groups that it committed. It leaves out those that another job has changed. */
  public static List<Group> run(TableVersion scanned, FileSpec spec, List<Group> groups) {
    RewriteCommit change = new RewriteCommit(scanned, spec, groups);
    CommitLoop loop = new CommitLoop(spec.table);
    try {
      loop.run(change);
    } catch (RuntimeException e) {
      groups.forEach(group -> loop.abandon(group.written()));
      throw e;
    }
    groups.stream()
        .filter(group -> !change.planned.contains(group))
        .forEach(group -> group.written().discard(spec.table));
    return change.planned;
  }

  @Override
  public Optional<Transaction> plan(@Nullable Dataset latest) {
    if (latest == null) {
      throw LanceException.dropped(spec.table);
    }
    Map<Integer, FragmentMetadata> now = Fragments.of(spec.table, latest);
    planned =
        groups.stream()
            .filter(
                group ->
                    replaced(group)
                        .allMatch(read -> Fragments.identical(read, now.get(read.getId()))))
            .toList();
    if (planned.isEmpty()) {
      return Optional.empty();
    }
    TableLayout.of(spec.table, latest).columnsToAdd(spec, Set.of());
    return Optional.of(
        Change.of(
            latest.version(),
            Rewrite.builder()
                .groups(planned.stream().map(this::inSdk).toList())
                .rewrittenIndices(List.of())
                .build()));
  }

  @Override
  public boolean isIn(Dataset version) {
    return planned.get(0).written().isIn(version);
  }

  private RewriteGroup inSdk(Group group) {
    long rows = replaced(group).mapToLong(FragmentMetadata::getNumRows).sum();
    if (rows != group.written().rows()) {
      throw new LanceException(
          "Fragments %s of %s count %d rows, but %d were read from them. Nothing was changed."
              .formatted(group.replaced(), spec.table, rows, group.written().rows()));
    }
    group.written().requireFiles(spec.table);
    return RewriteGroup.builder()
        .oldFragments(replaced(group).toList())
        .newFragments(group.written().fragments())
        .build();
  }

  private Stream<FragmentMetadata> replaced(Group group) {
    return group.replaced().stream().map(id -> requireNonNull(before.get(id)));
  }
}
