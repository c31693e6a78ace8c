package io.tensorlane.lance.commit;

import static java.util.Objects.requireNonNull;

import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.Fragments;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.WrittenFragments;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.lance.FragmentMetadata;
import org.lance.operation.Operation;
import org.lance.operation.RewriteGroup;

/**
 * Puts new fragments in the place of others with the same rows. It skips the groups that another
 * job has changed.
 */
public final class Rewrite implements Change {
  /** The ids are in ascending order. */
  public record Group(List<Integer> replaced, WrittenFragments written) {}

  private final FileSpec spec;
  private final Map<Integer, FragmentMetadata> before;
  private final List<Group> groups;
  private List<Group> planned = List.of();

  public Rewrite(TableVersion scanned, FileSpec spec, List<Group> groups) {
    this.spec = spec;
    this.groups = groups;
    this.before = Fragments.of(scanned);
  }

  /** After the commit, the groups that it held. */
  public List<Group> committed() {
    return planned;
  }

  /** The data and deletion files that the committed groups had. */
  public long filesRemoved() {
    return planned.stream()
        .flatMap(this::replaced)
        .mapToLong(old -> old.getFiles().size() + (old.getDeletionFile() == null ? 0L : 1L))
        .sum();
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    planned =
        groups.stream()
            .filter(
                group ->
                    replaced(group)
                        .allMatch(
                            read ->
                                Fragments.identical(read, latest.fragments().get(read.getId()))))
            .toList();
    if (planned.isEmpty()) {
      return Optional.empty();
    }
    spec.columnsToAdd(TableLayout.of(latest), Set.of());
    return Optional.of(
        org.lance.operation.Rewrite.builder()
            .groups(planned.stream().map(this::inSdk).toList())
            .rewrittenIndices(List.of())
            .build());
  }

  @Override
  public WrittenFragments written() {
    return WrittenFragments.of(groups.stream().map(Group::written));
  }

  @Override
  public void finish(TableHandle table) {
    groups.stream()
        .filter(group -> !planned.contains(group))
        .forEach(group -> group.written().discard(table));
  }

  private RewriteGroup inSdk(Group group) {
    long rows = replaced(group).mapToLong(FragmentMetadata::getNumRows).sum();
    if (rows != group.written().rows()) {
      throw new LanceException(
          "Fragments %s of %s count %d rows, but %d were read from them. Nothing was changed."
              .formatted(group.replaced(), spec.table(), rows, group.written().rows()));
    }
    return RewriteGroup.builder()
        .oldFragments(replaced(group).toList())
        .newFragments(group.written().fragments())
        .build();
  }

  private Stream<FragmentMetadata> replaced(Group group) {
    return group.replaced().stream().map(id -> requireNonNull(before.get(id)));
  }
}
