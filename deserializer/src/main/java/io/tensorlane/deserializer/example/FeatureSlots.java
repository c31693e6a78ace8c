package io.tensorlane.deserializer.example;

import io.tensorlane.deserializer.wire.EntryIndex;
import io.tensorlane.deserializer.wire.KeySieve;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** Decides which feature and which feature list each column reads. Both get the column's slot. */
final class FeatureSlots {
  private final RecordLayout layout;
  private final NameMatching matching;
  private final Spellings spellings;
  private final KeySieve sieve = new KeySieve();
  private final Map<String, Integer> features = new HashMap<>();
  private final Map<String, Integer> featureLists = new HashMap<>();

  FeatureSlots(RecordLayout layout, Spellings spellings) {
    this.layout = layout;
    this.matching = layout.matching();
    this.spellings = spellings;
  }

  int assign(Layout.Leaf column) {
    int slot = features.getOrDefault(matching.fold(column.name()), features.size());
    want(features, column.name(), slot);
    if (!layout.leavesFeatureListToSibling(column)) {
      want(featureLists, column.name(), slot);
      want(featureLists, layout.featureListName(column), slot);
    }
    return slot;
  }

  /** It passes the names of all columns that have been assigned a slot, later ones too. */
  KeySieve sieve() {
    return sieve;
  }

  int ofFeature(String name) {
    return find(features, name, spellings::meetFeature);
  }

  int ofFeatureList(String name) {
    return find(featureLists, name, spellings::meetFeatureList);
  }

  private void want(Map<String, Integer> slots, String name, int slot) {
    String folded = matching.fold(name);
    slots.put(folded, slot);
    sieve.letPass(folded);
  }

  private int find(Map<String, Integer> slots, String name, BiConsumer<String, String> meet) {
    String folded = matching.fold(name);
    Integer slot = slots.get(folded);
    if (slot == null) {
      return EntryIndex.UNWANTED;
    }
    meet.accept(folded, name);
    return slot;
  }
}
