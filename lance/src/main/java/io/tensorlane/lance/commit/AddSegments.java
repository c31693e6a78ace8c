package io.tensorlane.lance.commit;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.Segment;
import io.tensorlane.lance.index.TableIndex;
import io.tensorlane.lance.workaround.IndexAudit;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.lance.index.Index;
import org.lance.operation.Operation;

/** Commits the segments that tasks have built, in place of the index's others but the kept ones. */
public final class AddSegments implements Change {
  private final TableVersion scanned;
  private final IndexSpec spec;
  private final List<Index> built;
  private final Set<UUID> kept;
  private long checked;

  public AddSegments(TableVersion scanned, IndexSpec spec, List<Segment> built, Set<UUID> kept) {
    this.scanned = scanned;
    this.spec = spec;
    this.kept = kept;
    this.built = built.stream().map(each -> each.inSdk(spec.name(), scanned.number())).toList();
  }

  @Override
  public Optional<Operation> plan(OpenVersion latest) {
    checked = latest.number();
    List<Index> present =
        TableIndex.named(latest, spec.name()).map(TableIndex::segments).orElse(List.of());
    if (!idsOf(present).containsAll(kept)) {
      throw scanned.conflict("changed the index '%s'".formatted(spec.name()));
    } else if (!built.isEmpty() && !isCurrent(new TableIndex(latest, spec.name(), built))) {
      throw scanned.conflict("changed, moved or dropped the column '%s'".formatted(spec.column()));
    }
    return isIn(latest)
        ? Optional.empty()
        : Optional.of(
            org.lance.operation.CreateIndex.builder()
                .withNewIndices(built)
                .withRemovedIndices(
                    present.stream().filter(segment -> !kept.contains(segment.uuid())).toList())
                .build());
  }

  @Override
  public boolean isIn(OpenVersion version) {
    Set<UUID> wanted = new HashSet<>(kept);
    wanted.addAll(idsOf(built));
    return TableIndex.named(version, spec.name())
        .filter(index -> idsOf(index.segments()).equals(wanted))
        .isPresent();
  }

  @Override
  public void finish(TableHandle table) {
    DropIndex.ifStale(table, spec, checked, idsOf(built));
  }

  private static boolean isCurrent(TableIndex index) {
    return TableIndex.fieldPaths(index.version()).keySet().containsAll(index.fieldIds())
        && IndexAudit.own(index).size() == index.segments().size();
  }

  private static Set<UUID> idsOf(List<Index> segments) {
    return segments.stream().map(Index::uuid).collect(Collectors.toSet());
  }
}
