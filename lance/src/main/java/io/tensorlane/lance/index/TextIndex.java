package io.tensorlane.lance.index;

import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.SharedVersions;
import io.tensorlane.lance.workaround.IndexAudit;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.lance.index.IndexType;
import org.roaringbitmap.RoaringBitmap;

/**
 * How a column's text is cut into tokens, and the fragments for which an index has done that.
 *
 * @param settings under Lance's names
 * @param fragments those whose entries are known to be right
 * @param segments of the index, whether right or not
 * @param documents the rows with a token, in its first segment
 */
public record TextIndex(
    Map<String, Object> settings, RoaringBitmap fragments, int segments, long documents)
    implements Serializable {
  public static final String TOKENIZER = "base_tokenizer";
  public static final String LOWER_CASE = "lower_case";
  public static final String FOLDING = "ascii_folding";
  public static final String STOP_WORDS = "remove_stop_words";
  public static final String POSITIONS = "with_position";

  /** Lance's, but that phrases can be found. */
  public static final Map<String, Object> DEFAULTS =
      Map.of(
          TOKENIZER,
          "simple",
          "language",
          "English",
          "max_token_length",
          40,
          LOWER_CASE,
          true,
          "stem",
          true,
          STOP_WORDS,
          true,
          FOLDING,
          true,
          POSITIONS,
          true);

  /** Without an index, it has the default settings and no fragment. */
  public static TextIndex of(TableVersion version, String column) {
    return SharedVersions.cached(
        version,
        List.of(TextIndex.class, column),
        open ->
            TableIndex.on(open, column).stream()
                .filter(index -> index.type() == IndexType.INVERTED)
                .findFirst()
                .map(
                    index ->
                        new TextIndex(
                            settingsOf(index),
                            index.only(IndexAudit.sound(index)).liveCoverage(),
                            index.segments().size(),
                            index.statistics().get("num_docs") instanceof Number rows
                                ? rows.longValue()
                                : 0))
                .orElse(new TextIndex(DEFAULTS, new RoaringBitmap(), 0, 0)));
  }

  public static Map<String, Object> settingsOf(TableIndex index) {
    Map<String, Object> settings = new TreeMap<>(DEFAULTS);
    // The table's record lacks a custom list of stop words.
    Map<?, ?> stored = index.statistics().get("params") instanceof Map<?, ?> own ? own : Map.of();
    stored.forEach((key, value) -> settings.put(key.toString(), value));
    return settings;
  }

  public boolean has(String flag) {
    return Boolean.TRUE.equals(settings.get(flag));
  }

  /** What lies between two tokens. Empty if tokens are not words. */
  public Optional<String> wordBreaks() {
    return Optional.ofNullable(
        switch (String.valueOf(settings.get(TOKENIZER))) {
          case "simple" -> "[^\\p{IsAlphabetic}\\p{N}]+";
          case "whitespace" -> "\\s+";
          case "raw" -> "(?!)";
          default -> null;
        });
  }

  public TextIndex withoutFragments() {
    return new TextIndex(settings, new RoaringBitmap(), segments, documents);
  }
}
