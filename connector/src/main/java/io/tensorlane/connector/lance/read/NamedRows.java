package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.FloatType;
import org.jspecify.annotations.Nullable;

/**
 * Conditions that name rows by their ids, addresses or fragments, and so spare the other fragments.
 */
final class NamedRows {
  private NamedRows() {}

  /** The part of the table in which all the conditions can hold. */
  static Snapshot fragmentsOf(Snapshot table, List<Expression> conditions) {
    Snapshot part = table;
    for (Expression condition : conditions) {
      Set<Integer> ids = fragmentIds(condition, table).orElse(null);
      if (ids != null && part.fragments().isPresent()) {
        part =
            part.only(
                part.fragments().get().stream().filter(each -> ids.contains(each.id())).toList());
      }
    }
    return part;
  }

  private static Optional<Set<Integer>> fragmentIds(Expression condition, Snapshot table) {
    List<Expression> operands = ScalaCollections.toList(condition.children());
    if (!(condition instanceof EqualTo || condition instanceof In || condition instanceof InSet)
        || !(operands.get(0) instanceof AttributeReference column)
        || !operands.stream().skip(1).allMatch(Literal.class::isInstance)) {
      return Optional.empty();
    }
    Stream<@Nullable Object> values =
        condition instanceof InSet set
            ? ScalaCollections.view(set.hset().toSeq()).stream()
            : operands.stream().skip(1).map(value -> ((Literal) value).value());
    return RowMetadata.named(column.name())
        .filter(metadata -> !(metadata.dataType() instanceof FloatType))
        .filter(metadata -> !Names.of(table.fields()).contains(column.name()))
        .filter(metadata -> metadata != RowMetadata._rowid || table.hasAddressesAsIds())
        .map(
            metadata ->
                values
                    .filter(Objects::nonNull)
                    .map(
                        value ->
                            value instanceof Long address
                                ? Integer.valueOf((int) (address >>> Integer.SIZE))
                                : (Integer) value)
                    .collect(Collectors.toSet()));
  }
}
