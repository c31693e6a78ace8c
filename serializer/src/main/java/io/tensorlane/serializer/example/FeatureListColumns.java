package io.tensorlane.serializer.example;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The columns that are written as feature lists: nested arrays, and flat ones that were named. */
final class FeatureListColumns {
  private final Set<Layout.Leaf> named = new HashSet<>();

  FeatureListColumns(RecordLayout layout, RecordType type, List<String> names) {
    names.forEach(name -> named.addAll(flatArraysNamed(layout, name)));
    Set<String> keys = new HashSet<>();
    for (Layout.Leaf leaf : layout.root().leaves()) {
      if (contains(leaf) && !keys.add(layout.matching().fold(layout.featureListName(leaf)))) {
        throw new UsageException(
            "Two columns are both the feature list '%s'. Rename one, or leave it out of featureLists."
                .formatted(layout.featureListName(leaf)));
      } else if (contains(leaf) && type != RecordType.SEQUENCE_EXAMPLE) {
        throw new UsageException(
            "Column '%s' is named in featureLists, which an Example cannot hold. Set recordType=SequenceExample."
                .formatted(leaf.name()));
      }
    }
  }

  boolean contains(Layout.Leaf leaf) {
    return leaf instanceof Layout.Steps || named.contains(leaf);
  }

  /** The array with this name, or the lists that an array of structs with this name becomes. */
  private static List<Layout.Leaf> flatArraysNamed(RecordLayout layout, String name) {
    NameMatching matching = layout.matching();
    String wanted = matching.fold(name);
    List<Layout.Leaf> leaves = layout.root().leaves();
    List<Layout.Leaf> found =
        leaves.stream().filter(leaf -> matching.fold(leaf.name()).equals(wanted)).toList();
    if (found.isEmpty()) {
      found =
          leaves.stream()
              .filter(leaf -> matching.fold(leaf.name()).startsWith(wanted + "/"))
              .toList();
    }
    if (found.isEmpty() || !found.stream().allMatch(FeatureListColumns::isArray)) {
      List<String> arrays =
          leaves.stream().filter(FeatureListColumns::isArray).map(Layout.Leaf::name).toList();
      throw new UsageException(
          "Option featureLists names '%s', which is not an array column. The array columns are %s."
              .formatted(name, arrays));
    }
    return found;
  }

  private static boolean isArray(Layout.Leaf leaf) {
    return leaf instanceof Layout.Values || leaf instanceof Layout.Steps;
  }
}
