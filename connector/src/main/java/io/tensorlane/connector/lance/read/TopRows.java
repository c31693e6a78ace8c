package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Keeps the first rows of a task in Spark's own order, by their sort keys alone. */
final class TopRows {
  record Ranked(UnsafeRow sortKeys, long address, long key) {}

  private final KeyColumns columns;
  private final Comparator<InternalRow> order;
  private final int most;
  private final List<RowTest> tests;

  /** The last in the order comes first. */
  private final PriorityQueue<Ranked> best;

  /** Only rows that have passed these tests can be ranked. */
  TopRows(Selection.Top top, List<RowTest> tests, List<Field> table) {
    this.tests = tests;
    most = top.rows();
    columns = new KeyColumns(top.order(), table);
    order =
        RowOrdering.create(
            ScalaCollections.toSeq(
                top.order().stream().map(key -> (SortOrder) columns.bind(key)).toList()),
            ScalaCollections.toSeq(List.of()));
    best =
        new PriorityQueue<>(
            Comparator.comparing(Ranked::sortKeys, order)
                .thenComparingLong(Ranked::address)
                .reversed());
  }

  Projection projection() {
    return columns.projection;
  }

  /** Ranks the rows of the pass's batch, which have these ids. False if it cannot. */
  boolean offer(ScanPass pass, long[] addresses, long[] keys) {
    if (tests.stream().anyMatch(RowTest::isAbandoned)) {
      return false;
    }
    int[] next = {0};
    columns.forEach(
        pass,
        (row, position) -> {
          int index = next[0]++;
          if (best.size() < most || order.compare(row, best.element().sortKeys) < 0) {
            best.add(new Ranked(row.copy(), addresses[index], keys[index]));
            if (best.size() > most) {
              best.remove();
            }
          }
        });
    return true;
  }

  /** In the table's order. It forgets them. */
  List<Ranked> take() {
    List<Ranked> rows = best.stream().sorted(Comparator.comparingLong(Ranked::address)).toList();
    best.clear();
    return rows;
  }
}
