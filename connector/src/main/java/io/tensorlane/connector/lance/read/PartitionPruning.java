package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.lance.index.ZoneMap.Zone;
import io.tensorlane.lance.partition.Partition;
import io.tensorlane.lance.partition.PartitionField;
import io.tensorlane.lance.partition.PartitionMarks;
import io.tensorlane.lance.partition.Partitioning;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;

/**
 * Spares the fragments whose partition holds no row that meets the conditions. Any other fragment
 * is read.
 */
final class PartitionPruning {
  private final Snapshot table;
  private final List<PartitionField> fields;
  private final Map<Integer, Partition> partitions;

  private PartitionPruning(Snapshot table) {
    this.table = table;
    fields = Partitioning.of(table.fields()).fields();
    partitions = PartitionMarks.of(table);
  }

  static Snapshot fragmentsOf(Snapshot table, List<Expression> conditions) {
    return conditions.isEmpty() || Partitioning.of(table.fields()).isEmpty()
        ? table
        : ZonePruning.where(table, conditions, new PartitionPruning(table)::mayMeet);
  }

  private IntPredicate mayMeet(Expression condition) {
    if (hasOnlyValues(condition)) {
      Map<Partition, Boolean> answers = new HashMap<>();
      return fragment ->
          !partitions.containsKey(fragment)
              || answers.computeIfAbsent(
                  partitions.get(fragment), partition -> holds(condition, partition));
    } else if (condition instanceof And both) {
      return mayMeet(both.left()).and(mayMeet(both.right()));
    } else if (condition instanceof Or either) {
      return mayMeet(either.left()).or(mayMeet(either.right()));
    }
    return new ZonePruning(table, this::zonesOf).mayMeet(condition);
  }

  /** Whether all its columns have one value in a partition. */
  private boolean hasOnlyValues(Expression part) {
    if (part instanceof Attribute column) {
      int index = indexOf(column.name());
      return index >= 0
          && fields.get(index).transform() == PartitionField.Transform.IDENTITY
          && ZonePruning.isAsStored(table, column);
    }
    return part.deterministic()
        && ScalaCollections.toList(part.children()).stream().allMatch(this::hasOnlyValues);
  }

  private boolean holds(Expression condition, Partition partition) {
    try {
      return Boolean.TRUE.equals(withValues(condition, partition).eval(InternalRow.empty()));
    } catch (Exception leftToSpark) {
      // It may lack the condition that guards it. Scala throws checked exceptions too.
      return true;
    }
  }

  private Expression withValues(Expression part, Partition partition) {
    return part instanceof Attribute column
        ? new Literal(boundsOf(indexOf(column.name()), partition).min(), column.dataType())
        : part.mapChildren(child -> withValues(child, partition));
  }

  private Map<Integer, List<Zone>> zonesOf(String column) {
    Map<Integer, List<Zone>> zones = new HashMap<>();
    int index = indexOf(column);
    if (index >= 0) {
      partitions.forEach(
          (fragment, partition) -> zones.put(fragment, List.of(boundsOf(index, partition))));
    }
    return zones;
  }

  private Zone boundsOf(int field, Partition partition) {
    return fields.get(field).boundsOf(partition.parts().get(field));
  }

  private int indexOf(String column) {
    return fields.stream().map(PartitionField::column).toList().indexOf(column);
  }
}
