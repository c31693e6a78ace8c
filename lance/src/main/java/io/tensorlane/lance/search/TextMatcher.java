package io.tensorlane.lance.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.TextMatch;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.workaround.TextQueries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VarCharVector;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of a match. Lance's search of rows that no index has gets phrases, AND and fuzzy
 * words wrong, so those rows are given a temporary index of their own, a part at a time.
 */
public final class TextMatcher {
  private static final int PART_BYTES = 16 << 20;

  /** Lance hands rows to the parts of an index in larger batches than this. */
  private static final int ROWS_BETWEEN_QUERIES = 500;

  private static final long NO_ROW = -1;

  private final OpenVersion version;
  private final TextMatch match;
  private final Map<String, Integer> indexedRowsByWord = new HashMap<>();
  private final Map<String, Boolean> tokens = new HashMap<>();
  private final Hits.Builder found = new Hits.Builder();
  private final List<byte[]> texts = new ArrayList<>();
  private final List<Long> addresses = new ArrayList<>();
  private long bytes;

  public TextMatcher(OpenVersion version, TextMatch match) {
    this.version = version;
    this.match = match;
  }

  /**
   * Looks in fragments that the index has. If the limit is not 0, only the best so many count, and
   * all that tie with them.
   */
  public void searchIndex(RoaringBitmap fragments, int limit) {
    TextQueries queries = inIndex(fragments);
    Hits best;
    long asked = limit;
    do {
      asked = asked * 4 > Integer.MAX_VALUE ? 0 : asked * 4;
      best = queries.find((int) asked);
    } while (asked > 0 && best.size() == asked && !best.hasAboveLowest(limit));
    found.addAll(best);
  }

  private TextQueries inIndex(RoaringBitmap fragments) {
    boolean whole = fragments.getCardinality() == FragmentSize.count(version);
    // Given fragments, Lance drops the matches of every segment but the first.
    boolean scoped = !whole && match.index().segments() == 1;
    TextQueries.Index index =
        (query, most) -> {
          ScanOptions.Builder options =
              options(query.apply(version.storedName(match.column())), whole || scoped ? most : 0);
          if (scoped) {
            options.prefilter(true).fragmentIds(IntStream.of(fragments.toArray()).boxed().toList());
          }
          return SdkSearch.run(version, options, "_score")
              .where(address -> fragments.contains(Hits.fragmentOf(address)));
        };
    return new TextQueries(match, index, this::isToken);
  }

  /** Looks in a row that the index lacks. */
  public void add(long address, byte[] text) {
    // With the query among the rows, no part of the index lacks one of its tokens.
    if (match.needsAllPieces() && texts.size() % ROWS_BETWEEN_QUERIES == 0) {
      texts.add(match.text().getBytes(UTF_8));
      addresses.add(NO_ROW);
    }
    texts.add(text);
    addresses.add(address);
    bytes += text.length + 8L * Long.BYTES;
    if (bytes >= PART_BYTES) {
      searchAdded();
    }
  }

  public Hits finish() {
    searchAdded();
    return found.build().times(match.boost());
  }

  private void searchAdded() {
    if (texts.isEmpty()) {
      return;
    }
    Hits byPosition =
        inScratch(texts, index -> onOneScale(new TextQueries(match, index, this::isToken)));
    for (long position : byPosition.addresses()) {
      long address = addresses.get((int) position);
      if (address != NO_ROW) {
        found.add(address, byPosition.scoreOf(position));
      }
    }
    texts.clear();
    addresses.clear();
    bytes = 0;
  }

  /** BM25 weighs a word by how rare it is, which the few rows of a temporary index do not tell. */
  private Hits onOneScale(TextQueries added) {
    Hits matches = added.find(0);
    if (matches.size() == 0 || match.index().fragments().isEmpty() || match.words().isEmpty()) {
      return matches;
    }
    Hits scores = Hits.NONE;
    for (String word : match.words()) {
      Hits own = added.findWord(word).orElse(Hits.NONE);
      if (own.size() > 0) {
        int indexed =
            indexedRowsByWord.computeIfAbsent(
                word,
                absent ->
                    inIndex(match.index().fragments()).findWord(word).orElse(Hits.NONE).size());
        double inTable =
            rarity(match.index().documents() + texts.size(), (long) indexed + own.size());
        scores = scores.plus(own.times((float) (inTable / rarity(texts.size(), own.size()))));
      }
    }
    return matches.times(0).plus(scores.where(matches::has));
  }

  /** BM25's inverse document frequency. */
  private static double rarity(long rows, long withWord) {
    return Math.log(1 + ((double) Math.max(0, rows - withWord) + 0.5) / ((double) withWord + 0.5));
  }

  /** Only Lance knows its stop words. */
  private boolean isToken(String word) {
    return tokens.computeIfAbsent(
        word,
        absent ->
            inScratch(
                        List.of(word.getBytes(UTF_8)),
                        index -> index.find(column -> FullTextQuery.match(word, column), 0))
                    .size()
                > 0);
  }

  private Hits inScratch(List<byte[]> rows, Function<TextQueries.Index, Hits> search) {
    Map<String, Object> settings = new TreeMap<>(match.index().settings());
    settings.put(TextIndex.POSITIONS, match.mode() instanceof TextMatch.Phrase);
    try (ScratchTable scratch = new ScratchTable()) {
      try (VarCharVector values = new VarCharVector(ScratchTable.COLUMN, ArrowMemory.root())) {
        values.allocateNew(1 + rows.stream().mapToLong(row -> row.length).sum(), rows.size());
        IntStream.range(0, rows.size()).forEach(row -> values.setSafe(row, rows.get(row)));
        values.setValueCount(rows.size());
        scratch.fill(values);
      }
      scratch.index(
          new IndexSpec("text", ScratchTable.COLUMN, IndexSpec.Kind.INVERTED, settings), null);
      try (OpenVersion indexed = scratch.table.openLatest()) {
        return search.apply(
            (query, most) ->
                SdkSearch.run(indexed, options(query.apply(ScratchTable.COLUMN), most), "_score"));
      }
    }
  }

  private static ScanOptions.Builder options(FullTextQuery query, int limit) {
    ScanOptions.Builder options = new ScanOptions.Builder().fullTextQuery(query);
    return limit > 0 ? options.limit(limit) : options;
  }
}
