package io.tensorlane.lance.workaround;

import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.TextMatch;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.lance.ipc.FullTextQuery;

/**
 * Puts a match to a full-text index as queries that Lance answers rightly. Its own AND ignores a
 * word that a part of the index lacks, and finds nothing if it is fuzzy. Its fuzzy match neither
 * lowers nor stems a word, and so misses the word itself. So these go word by word.
 */
public final class TextQueries {
  /** A table with a full-text index that has all its rows. */
  public interface Index {
    /** With a limit of 0, all matches. */
    Hits find(Function<String, FullTextQuery> ofColumn, int limit);
  }

  private final TextMatch match;
  private final Index index;
  private final java.util.function.Predicate<String> isToken;

  /** The test tells a word that counts from a stop word or an overlong one. */
  public TextQueries(TextMatch match, Index index, java.util.function.Predicate<String> isToken) {
    this.match = match;
    this.index = index;
    this.isToken = isToken;
  }

  /** At least the best so many, or with 0 all. */
  public Hits find(int limit) {
    if (match.text().isEmpty()) {
      return Hits.NONE;
    } else if (match.mode() instanceof TextMatch.Phrase phrase) {
      return index.find(column -> FullTextQuery.phrase(match.text(), column, phrase.slop()), limit);
    }
    TextMatch.Words words = (TextMatch.Words) match.mode();
    String breaks = match.index().wordBreaks().orElse(null);
    if (breaks == null || (!words.all() && words.fuzziness() == 0)) {
      return index.find(column -> query(match.text(), column, words.all(), 0, words), limit);
    }
    return Stream.of(match.text().split(breaks))
        .filter(word -> !word.isEmpty())
        .distinct()
        .flatMap(word -> findWord(word, words).stream())
        .reduce(words.all() ? Hits::and : Hits::plus)
        .orElse(Hits.NONE);
  }

  /** Empty if the word does not count. */
  private Optional<Hits> findWord(String word, TextMatch.Words words) {
    Hits exact = index.find(column -> query(word, column, false, 0, words), 0);
    if (exact.size() == 0 && !isToken.test(word)) {
      return Optional.empty();
    } else if (words.fuzziness() == 0) {
      return Optional.of(exact);
    }
    String spelled = match.index().has(TextIndex.LOWER_CASE) ? word.toLowerCase(Locale.ROOT) : word;
    return Optional.of(
        Hits.anyOf(
            List.of(
                exact,
                index.find(column -> query(spelled, column, false, words.fuzziness(), words), 0))));
  }

  private static FullTextQuery query(
      String text, String column, boolean all, int fuzziness, TextMatch.Words words) {
    return FullTextQuery.match(
        text,
        column,
        1,
        Optional.of(fuzziness),
        words.expansions(),
        all ? FullTextQuery.Operator.AND : FullTextQuery.Operator.OR,
        words.prefixLength());
  }
}
