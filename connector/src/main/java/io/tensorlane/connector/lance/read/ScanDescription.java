package io.tensorlane.connector.lance.read;

import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.ScanSpec;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.IntegerType;

/** What EXPLAIN shows of a scan. */
final class ScanDescription {
  private static final int MAX_PART_LENGTH = 500;

  private final StringJoiner parts = new StringJoiner(", ", "LanceScan ", "");

  private ScanDescription() {}

  static String of(LanceReaderFactory scan) {
    ScanSpec spec = scan.spec();
    Selection selection = scan.selection();
    ScanDescription text = new ScanDescription();
    text.add("version", Stream.of(spec.version().number()));
    text.add("reader", Stream.of(scan.columnar() ? "columnar" : "rows"));
    text.add("nested fields", spec.fields().stream().filter(field -> field.names().size() > 1));
    text.add(
        "lengths only",
        scan.projection().blobs().stream()
            .filter(
                name -> scan.projection().columns().apply(name).dataType() instanceof IntegerType)
            .sorted());
    text.add("filter", Stream.of(spec.filter().sql()));
    text.add("scalar index", Stream.of("used").filter(any -> spec.filter().usesIndexes()));
    text.add("sample", selection.samples().stream());
    text.add("early filter", selection.hints().stream().map(Expression::sql));
    Selection.Top top = selection.top();
    if (top != null) {
      text.add("top " + top.rows() + " by", top.order().stream().map(Expression::sql));
    }
    if (!(spec.query() instanceof Query.Plain)) {
      text.parts.add(spec.query().toString());
    }
    text.add("limit", Stream.of(spec.limit()).filter(rows -> rows != ScanSpec.NO_LIMIT));
    return text.parts.toString();
  }

  private void add(String label, Stream<?> values) {
    String joined = values.map(String::valueOf).collect(Collectors.joining(" and "));
    if (!joined.isEmpty()) {
      parts.add(label + ": " + StringUtils.abbreviate(joined, MAX_PART_LENGTH));
    }
  }
}
