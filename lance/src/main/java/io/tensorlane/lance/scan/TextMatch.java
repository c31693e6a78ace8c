package io.tensorlane.lance.scan;

import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.workaround.TextQueries;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Words to look for in one column. */
public record TextMatch(String column, TextIndex index, String text, Mode mode, float boost)
    implements Serializable {

  public sealed interface Mode extends Serializable {}

  /**
   * The words in any order.
   *
   * @param all whether a row needs every word, or just one
   * @param fuzziness the edits by which a token may differ from a word
   * @param prefixLength the letters at its start that may not
   * @param expansions the most tokens that stand for one word
   */
  public record Words(boolean all, int fuzziness, int prefixLength, int expansions)
      implements Mode {
    public static final Words ANY = new Words(false, 0, 0, 1 << 20);
  }

  /** The words in order, which may stand so many places further apart. */
  public record Phrase(int slop) implements Mode {}

  /** Whether it needs every token, and those are not words that can be looked up one by one. */
  public boolean needsAllPieces() {
    return mode instanceof Words words && words.all && index.wordBreaks().isEmpty();
  }

  /** Each once. None if the tokens are not words. */
  public List<String> words() {
    return index.wordBreaks().stream()
        .flatMap(breaks -> Stream.of(text.split(breaks)))
        .filter(word -> !word.isEmpty())
        .distinct()
        .toList();
  }

  /** With no fragment in an index that cannot answer it rightly. Throws if nothing can. */
  public TextMatch checked() {
    TextQueries.requireAnswerable(this);
    return needsAllPieces() || (mode instanceof Phrase && !index.has(TextIndex.POSITIONS))
        ? new TextMatch(column, index.withoutFragments(), text, mode, boost)
        : this;
  }

  @Override
  public String toString() {
    return "%s of '%s' in %s"
        .formatted(
            mode instanceof Words words ? (words.all ? "all" : "any") : "the phrase",
            StringUtils.abbreviate(text, 100),
            column);
  }
}
