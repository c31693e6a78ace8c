package io.tensorlane.lance.workaround;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.TextMatch;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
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

  /** Lance misses fuzzy matches of other letters than ASCII's, and aborts on a prefix of those. */
  public static void requireAnswerable(TextMatch match) {
    if (!(match.mode() instanceof TextMatch.Words words) || words.fuzziness() == 0) {
      return;
    } else if (match.index().wordBreaks().isEmpty()) {
      throw new UsageException(
          "Column '%s' is not cut into words, so a search of it cannot be fuzzy."
              .formatted(match.column()));
    }
    for (String word : match.words()) {
      if (!StringUtils.isAsciiPrintable(spelled(word, match.index()))) {
        throw new UsageException(
            "Lance 7.0.0 finds fuzzy matches only for words in ASCII letters, and not for '%s'. Search without fuzziness."
                .formatted(word));
      }
    }
  }

  /** At least the best so many, or with 0 all. */
  public Hits find(int limit) {
    if (match.text().isEmpty()) {
      return Hits.NONE;
    } else if (match.mode() instanceof TextMatch.Phrase phrase) {
      return fromFirstToken()
          .map(
              text ->
                  index.find(column -> FullTextQuery.phrase(text, column, phrase.slop()), limit))
          .orElse(Hits.NONE);
    }
    TextMatch.Words words = (TextMatch.Words) match.mode();
    if (match.index().wordBreaks().isEmpty() || (!words.all() && words.fuzziness() == 0)) {
      return index.find(column -> query(match.text(), column, words.all(), 0, words), limit);
    }
    return match.words().stream()
        .flatMap(word -> findWord(word).stream())
        .reduce(words.all() ? Hits::and : Hits::plus)
        .orElse(Hits.NONE);
  }

  /** Empty if the word does not count. */
  public Optional<Hits> findWord(String word) {
    TextMatch.Words words =
        match.mode() instanceof TextMatch.Words given ? given : TextMatch.Words.ANY;
    Hits exact = index.find(column -> query(word, column, false, 0, words), 0);
    if (exact.size() == 0 && !isToken.test(word)) {
      return Optional.empty();
    } else if (words.fuzziness() == 0) {
      return Optional.of(exact);
    }
    String spelled = spelled(word, match.index());
    return Optional.of(
        Hits.anyOf(
            List.of(
                exact,
                index.find(column -> query(spelled, column, false, words.fuzziness(), words), 0))));
  }

  /** Lance wants some word in the place of a leading stop word, and so misses a row's start. */
  private Optional<String> fromFirstToken() {
    String rest = match.text();
    String breaks = match.index().wordBreaks().orElse(null);
    while (breaks != null) {
      String[] parts = rest.split(breaks, 2);
      if (!parts[0].isEmpty() && isToken.test(parts[0])) {
        break;
      } else if (parts.length == 1) {
        return Optional.empty();
      }
      rest = parts[1];
    }
    return Optional.of(rest);
  }

  private static String spelled(String word, TextIndex index) {
    String lower = index.has(TextIndex.LOWER_CASE) ? word.toLowerCase(Locale.ROOT) : word;
    return index.has(TextIndex.FOLDING) ? StringUtils.stripAccents(lower) : lower;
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
