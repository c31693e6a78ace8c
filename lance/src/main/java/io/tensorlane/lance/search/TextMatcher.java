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

  private final TextMatch match;
  private final Map<String, Boolean> tokens = new HashMap<>();
  private final Hits.Builder found = new Hits.Builder();
  private final List<byte[]> texts = new ArrayList<>();
  private final List<Long> addresses = new ArrayList<>();
  private long bytes;

  public TextMatcher(TextMatch match) {
    this.match = match;
  }

  /** Looks in fragments that the index has. If the limit is not 0, only the best so many count. */
  public void searchIndex(OpenVersion version, RoaringBitmap fragments, int limit) {
    boolean whole = fragments.getCardinality() == FragmentSize.count(version);
    // Given fragments, Lance drops the matches of every segment but the first.
    boolean scoped = !whole && match.index().segments() == 1;
    TextQueries.Index index =
        (query, most) -> {
          ScanOptions.Builder options =
              options(query.apply(match.column()), whole || scoped ? most : 0);
          if (scoped) {
            options.prefilter(true).fragmentIds(IntStream.of(fragments.toArray()).boxed().toList());
          }
          return SdkSearch.run(version, options, "_score")
              .where(address -> fragments.contains(Hits.fragmentOf(address)));
        };
    found.addAll(new TextQueries(match, index, this::isToken).find(limit));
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
        inScratch(texts, index -> new TextQueries(match, index, this::isToken).find(0));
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
