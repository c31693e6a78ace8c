package io.tensorlane.lance.scan;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.StoredNames;
import io.tensorlane.lance.datafile.FileMessages.Manifest;
import io.tensorlane.lance.datafile.ManifestFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;

/**
 * Opens a version as if all but some of its fields and fragments had been dropped. Lance then reads
 * just those fields, with their null parents and inside lists too, and plans no column by name,
 * which takes it cubic time.
 */
final class Views {
  private static final int NO_PARENT = -1;
  private static final long STABLE_ROW_IDS = 2;

  /** Lance asks the store for the manifest of any other version, each time a view is opened. */
  private static final long DETACHED_VERSION = Long.MIN_VALUE;

  private final OpenVersion version;
  private final Manifest blank;
  private final Map<Integer, List<Manifest.Field>> children;
  private final Map<String, Manifest.Field> columnsByName = new HashMap<>();
  private final Map<Long, Manifest.Fragment> fragments;

  private Views(OpenVersion version, Manifest manifest) {
    this.version = version;
    blank =
        manifest.toBuilder()
            .clearFields()
            .clearFragments()
            .clearIndexSection()
            .setVersion(manifest.getVersion() | DETACHED_VERSION)
            .setReaderFlags(manifest.getReaderFlags() & ~STABLE_ROW_IDS)
            .build();
    children =
        manifest.getFieldsList().stream()
            .collect(Collectors.groupingBy(Manifest.Field::getParentId));
    childrenOf(NO_PARENT).forEach(column -> columnsByName.put(column.getName(), column));
    fragments =
        manifest.getFragmentsList().stream()
            .collect(Collectors.toMap(Manifest.Fragment::getId, fragment -> fragment));
  }

  /** Empty if only Lance can reach the manifest, or if it has gone since the version was opened. */
  static Optional<Views> of(OpenVersion version) {
    return version.cached(
        Views.class,
        () ->
            version
                .table()
                .folder()
                .flatMap(folder -> ManifestFile.find(version, folder))
                .map(manifest -> new Views(version, manifest)));
  }

  /**
   * The caller closes it. Its row ids are the rows' addresses.
   *
   * @param columns as {@link FieldPath#select} gives them
   */
  Dataset open(List<Field> columns, List<Integer> fragmentIds, boolean withDeletedRows) {
    return version.view(manifestOf(columns, fragmentIds, withDeletedRows));
  }

  byte[] manifestOf(List<Field> columns, List<Integer> fragmentIds, boolean withDeletedRows) {
    Manifest.Builder view = blank.toBuilder().addAllFields(fields(columns));
    for (int id : fragmentIds) {
      Manifest.Fragment.Builder fragment =
          requireNonNull(fragments.get(Integer.toUnsignedLong(id))).toBuilder()
              .clearRowIds()
              .clearRowIdsFile();
      view.addFragments(withDeletedRows ? fragment.clearDeletions() : fragment);
    }
    return view.build().toByteArray();
  }

  /** The ids of the innermost fields, which hold the values. */
  Set<Integer> leaves(List<Field> columns) {
    return fields(columns).stream()
        .map(Manifest.Field::getId)
        .filter(id -> !children.containsKey(id))
        .collect(Collectors.toSet());
  }

  private List<Manifest.Field> fields(List<Field> columns) {
    List<Manifest.Field> kept = new ArrayList<>();
    columns.forEach(
        column -> add(requireNonNull(columnsByName.get(StoredNames.of(column))), column, kept));
    return kept;
  }

  private void addNamed(int parent, List<Field> wanted, List<Manifest.Field> kept) {
    Map<String, Field> byName = new HashMap<>();
    wanted.forEach(field -> byName.put(field.getName(), field));
    for (Manifest.Field stored : childrenOf(parent)) {
      if (byName.containsKey(stored.getName())) {
        add(stored, byName.get(stored.getName()), kept);
      }
    }
  }

  /** With all that is inside it, if no part is asked for. */
  private void add(Manifest.Field stored, @Nullable Field part, List<Manifest.Field> kept) {
    kept.add(stored);
    if (part == null || !FieldKeys.hasSeparateFields(part)) {
      childrenOf(stored.getId()).forEach(child -> add(child, null, kept));
    } else if (part.getType() instanceof ArrowType.Struct) {
      addNamed(stored.getId(), part.getChildren(), kept);
    } else {
      childrenOf(stored.getId()).forEach(item -> add(item, part.getChildren().get(0), kept));
    }
  }

  private List<Manifest.Field> childrenOf(int id) {
    return children.getOrDefault(id, List.of());
  }
}
