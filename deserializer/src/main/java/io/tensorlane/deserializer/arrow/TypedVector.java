package io.tensorlane.deserializer.arrow;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A vector that answers only the getters of its own type, and owns no memory. */
abstract class TypedVector extends ColumnVector {
  TypedVector(DataType type) {
    super(type);
  }

  @Override
  public final void close() {}

  @Override
  public boolean getBoolean(int index) {
    throw otherType();
  }

  @Override
  public byte getByte(int index) {
    throw otherType();
  }

  @Override
  public short getShort(int index) {
    throw otherType();
  }

  @Override
  public int getInt(int index) {
    throw otherType();
  }

  @Override
  public long getLong(int index) {
    throw otherType();
  }

  @Override
  public float getFloat(int index) {
    throw otherType();
  }

  @Override
  public double getDouble(int index) {
    throw otherType();
  }

  @Override
  public @Nullable ColumnarArray getArray(int index) {
    throw otherType();
  }

  @Override
  public @Nullable ColumnarMap getMap(int index) {
    throw otherType();
  }

  @Override
  public @Nullable Decimal getDecimal(int index, int precision, int scale) {
    throw otherType();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int index) {
    throw otherType();
  }

  @Override
  public byte @Nullable [] getBinary(int index) {
    throw otherType();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw otherType();
  }

  private UnsupportedOperationException otherType() {
    return new UnsupportedOperationException("This vector holds " + dataType().simpleString());
  }
}
