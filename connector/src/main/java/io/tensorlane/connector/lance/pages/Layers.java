package io.tensorlane.connector.lance.pages;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The values of a page and the lists and structs around them, from the innermost. Each way in which
 * a layer can be null or empty has a <em>definition level</em>, counted from 1 in that order.
 */
record Layers(List<Kind> kinds) {
  /** In the format's order, from 1. An item is a value or a struct. */
  enum Kind {
    VALID_ITEM(false, 0),
    VALID_LIST(true, 0),
    NULLABLE_ITEM(false, 1),
    NULLABLE_LIST(true, 1),
    EMPTYABLE_LIST(true, 1),
    NULLABLE_EMPTYABLE_LIST(true, 2);

    final boolean list;
    final int levels;

    Kind(boolean list, int levels) {
      this.list = list;
      this.levels = levels;
    }
  }

  private static final List<Kind> KINDS = List.of(Kind.values());

  static Layers of(long[] numbers) {
    return new Layers(LongStream.of(numbers).mapToObj(kind -> KINDS.get((int) kind - 1)).toList());
  }

  long[] toNumbers() {
    return kinds.stream().mapToLong(kind -> KINDS.indexOf(kind) + 1L).toArray();
  }

  /** Also the repetition level that starts a row. */
  int lists() {
    return (int) kinds.stream().filter(kind -> kind.list).count();
  }

  int topLevel() {
    return levelsBelow(kinds.size());
  }

  /** The highest level that has a value's slot. Any higher is a gap. */
  int topSlotLevel() {
    return levelsBelow(innermostList());
  }

  /**
   * In a full-zip page, Lance takes one more level for a slot for each nullable struct outside the
   * innermost list, and so expects a value after a null or empty list.
   */
  int topLevelTakenForSlot() {
    return (int) kinds.stream().filter(Kind.NULLABLE_ITEM::equals).count();
  }

  /** Lance misreads null structs in a list with a level, above a list without one. */
  boolean miscountsStructs() {
    int valid = kinds.indexOf(Kind.VALID_LIST);
    List<Kind> above = kinds.subList(valid + 1, kinds.size());
    return valid >= 0
        && above.stream()
            .dropWhile(kind -> kind != Kind.NULLABLE_ITEM)
            .anyMatch(kind -> kind.list && kind.levels > 0);
  }

  /** Lance before 4.0 drops a list that has no level if it starts with a null or empty element. */
  boolean losesLists() {
    return levelsBelow(Math.max(0, kinds.lastIndexOf(Kind.VALID_LIST))) > 0;
  }

  /**
   * With each struct above a list nullable if it is in the other. In a batch that spans two pages
   * which differ there, Lance counts the values of one in place of its structs.
   */
  Layers withNullStructsOf(Layers other) {
    return new Layers(
        IntStream.range(0, kinds.size())
            .mapToObj(
                layer ->
                    layer > innermostList() && other.kinds.get(layer) == Kind.NULLABLE_ITEM
                        ? Kind.NULLABLE_ITEM
                        : kinds.get(layer))
            .toList());
  }

  Layers withLevelForEachList() {
    return new Layers(
        kinds.stream().map(kind -> kind == Kind.VALID_LIST ? Kind.EMPTYABLE_LIST : kind).toList());
  }

  /** Renumbers definition levels for layers that differ only in having more of them. */
  int[] translate(int[] levels, Layers wider) {
    int[] table = new int[topLevel() + 1];
    for (int layer = 0; layer < kinds.size(); layer++) {
      for (int own = 1; own <= kinds.get(layer).levels; own++) {
        table[levelsBelow(layer) + own] = wider.levelsBelow(layer) + own;
      }
    }
    return IntStream.of(levels).map(level -> table[level]).toArray();
  }

  private int innermostList() {
    return (int) kinds.stream().takeWhile(kind -> !kind.list).count();
  }

  private int levelsBelow(int layer) {
    return kinds.stream().limit(layer).mapToInt(kind -> kind.levels).sum();
  }
}
