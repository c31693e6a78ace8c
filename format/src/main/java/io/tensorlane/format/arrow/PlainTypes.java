package io.tensorlane.format.arrow;

import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** The Spark types that Arrow lacks, and the plain types that they are stored as. */
public final class PlainTypes {
  static final DataType DURATION = DataTypes.createDayTimeIntervalType();

  private static final StructType CALENDAR_INTERVAL =
      new StructType()
          .add("months", DataTypes.IntegerType)
          .add("days", DataTypes.IntegerType)
          .add("microseconds", DataTypes.LongType);
  private static final StructType VARIANT =
      new StructType().add("value", DataTypes.BinaryType).add("metadata", DataTypes.BinaryType);

  private PlainTypes() {}

  /** The type that holds the same values. Types inside an array, map or struct stay as they are. */
  public static DataType of(DataType declared) {
    DataType type = withoutUserType(declared);
    if (type instanceof StringType || type instanceof CharType || type instanceof VarcharType) {
      return DataTypes.StringType;
    } else if (type instanceof YearMonthIntervalType) {
      return DataTypes.IntegerType;
    } else if (type instanceof DayTimeIntervalType) {
      return DURATION;
    } else if (type instanceof CalendarIntervalType) {
      return CALENDAR_INTERVAL;
    } else if (isVariant(type)) {
      return VARIANT;
    }
    // TIME exists from Spark 4.1, and counts nanoseconds.
    return type.typeName().startsWith("time(") ? DataTypes.LongType : type;
  }

  public static DataType withoutUserType(DataType type) {
    return type instanceof UserDefinedType<?> user ? withoutUserType(user.sqlType()) : type;
  }

  /** By name, because Spark 3.5 has no such class. */
  public static boolean isVariant(DataType type) {
    return type.typeName().equals("variant");
  }

  /** By name, because MLlib need not be there. */
  public static boolean isMlVector(DataType type) {
    return type.getClass()
        .getName()
        .matches("org\\.apache\\.spark\\.ml(lib)?\\.linalg\\.VectorUDT");
  }

  public static boolean isIntegral(DataType type) {
    return type instanceof ByteType
        || type instanceof ShortType
        || type instanceof IntegerType
        || type instanceof LongType;
  }

  /** Whether arrays of this type can be stored as vectors. */
  static boolean isVectorElement(DataType type) {
    return isIntegral(type) || type instanceof FloatType || type instanceof DoubleType;
  }
}
