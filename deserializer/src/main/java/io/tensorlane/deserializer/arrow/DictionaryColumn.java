package io.tensorlane.deserializer.arrow;

import org.apache.arrow.vector.types.pojo.ArrowType;

/** Indexes into a column of distinct values. It is read as rows only. */
final class DictionaryColumn extends ArrowColumn {
  private final NumberSource keySource;
  private final ArrowColumn values;
  private int[] keys = new int[0];

  DictionaryColumn(ArrowType.Int keyType, ArrowColumn values) {
    super(values.dataType());
    this.keySource = NumberSource.ofInteger(keyType);
    this.values = values;
  }

  @Override
  void loadValues(ArrowData data) {
    ArrowData dictionary = data.dictionary();
    values.load(dictionary);
    keys = new int[data.length()];
    long stored = data.buffer(1);
    for (int index = 0; index < keys.length; index++) {
      long key = super.isNullAt(index) ? 0 : keySource.read(stored, data.offset() + index);
      if (!super.isNullAt(index) && (key < 0 || key >= dictionary.length())) {
        throw ArrowData.damaged("a key is not in its dictionary");
      }
      keys[index] = (int) key;
    }
  }

  @Override
  int reservedBytes() {
    return values.reservedBytes();
  }

  @Override
  int elementBytes() {
    return values.elementBytes();
  }

  @Override
  long valueBytes(int index) {
    return values.valueBytes(keys[index]);
  }

  @Override
  int put(int index, byte[] out, int container, int cell, int free) {
    return values.put(keys[index], out, container, cell, free);
  }

  @Override
  public boolean isNullAt(int index) {
    return super.isNullAt(index) || values.isNullAt(keys[index]);
  }

  @Override
  public boolean hasNull() {
    return super.hasNull() || values.hasNull();
  }
}
