package io.tensorlane.deserializer.example;

import io.tensorlane.format.tfrecord.NameMatching;
import java.io.Serializable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The spelling in which a task has met each wanted feature, over all the files that it reads. */
public final class Spellings implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ConcurrentHashMap<String, String> features = new ConcurrentHashMap<>();
  private final ConcurrentHashMap<String, String> featureLists = new ConcurrentHashMap<>();

  void meetFeature(String folded, String spelling) {
    requireSame(features.putIfAbsent(folded, spelling), spelling);
  }

  void meetFeatureList(String folded, String spelling) {
    requireSame(featureLists.putIfAbsent(folded, spelling), spelling);
  }

  private static void requireSame(@Nullable String earlier, String spelling) {
    if (earlier != null && !earlier.equals(spelling)) {
      throw NameMatching.twoSpellings(earlier, spelling);
    }
  }
}
