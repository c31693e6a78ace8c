package io.tensorlane.serializer.arrow;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.MapData;

/** Maps. Arrow lays them out as lists of key-value structs. */
final class MapBuilder extends ColumnBuilder {
  private final OffsetsBuilder offsets;
  private final GrowingBuffer entryValidity;
  private final ColumnBuilder keys;
  private final ColumnBuilder values;
  private final List<LeafProfile> below;

  MapBuilder(Target target, ColumnBuilder keys, ColumnBuilder values) {
    super(target);
    this.offsets = new OffsetsBuilder(target);
    this.entryValidity = target.memory().newBuffer();
    this.keys = keys;
    this.values = values;
    this.below = Stream.concat(keys.profiles().stream(), values.profiles().stream()).toList();
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    MapData map = from.getMap(ordinal);
    offsets.append(map.numElements());
    if (map.numElements() == 0) {
      below.forEach(LeafProfile::addGap);
    }
    keys.appendAll(map.keyArray());
    values.appendAll(map.valueArray());
  }

  @Override
  void appendBlank() {
    offsets.append(0);
    below.forEach(LeafProfile::addGap);
  }

  @Override
  List<LeafProfile> profiles() {
    return below;
  }

  @Override
  void finishValues(BatchParts parts) {
    offsets.finish(parts);
    parts.nodes().add(new ArrowFieldNode(keys.count(), 0));
    Bits.moveInverted(new BitSet(), keys.count(), entryValidity);
    parts.add(entryValidity);
    keys.finish(parts);
    values.finish(parts);
  }
}
