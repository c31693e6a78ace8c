package io.tensorlane.cli.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What all the records of a JSON source hold in one place. Spark's inference leaves out a key that
 * is empty or holds only empty objects, and takes a double for numbers that one cannot hold.
 */
final class JsonValues implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Takes all that any of Spark's options would. The read decides what is malformed. */
  private static final JsonFactory LENIENT = lenient();

  /** A double keeps apart all whole numbers of this many digits. */
  private static final int EXACT_DIGITS = 15;

  private enum Kind {
    OBJECT,
    ARRAY,
    BOOLEAN,
    NUMBER,
    TEXT
  }

  private final EnumSet<Kind> kinds = EnumSet.noneOf(Kind.class);
  private final TreeMap<String, JsonValues> members = new TreeMap<>();
  private @Nullable JsonValues elements;
  private long wholeDigits;
  private long scale;
  private boolean fractional;
  private boolean changedByDouble;

  static JsonValues of(Dataset<Row> texts, @Nullable String encoding) {
    return texts
        .select(functions.col("value").cast(DataTypes.BinaryType))
        .as(Encoders.BINARY())
        .javaRDD()
        .treeAggregate(
            new JsonValues(), (all, text) -> all.addRecords(text, encoding), JsonValues::merge);
  }

  /** Spark's schema, with the keys that it lacks and with types that hold every number. */
  StructType complete(StructType inferred) {
    Map<String, StructField> fields = new TreeMap<>();
    List<StructField> others = new ArrayList<>();
    for (StructField field : inferred.fields()) {
      if (members.containsKey(field.name())) {
        fields.put(field.name(), field);
      } else {
        others.add(field);
      }
    }
    members.forEach(
        (key, values) -> {
          StructField found = fields.get(key);
          if (found != null || !values.kinds.isEmpty()) {
            fields.put(
                key,
                DataTypes.createStructField(
                    key,
                    values.complete(found == null ? values.ownType() : found.dataType()),
                    true));
          }
        });
    // The others are the columns of partitions, which come last.
    return new StructType(
        Stream.concat(fields.values().stream(), others.stream()).toArray(StructField[]::new));
  }

  private DataType complete(DataType inferred) {
    if (inferred instanceof StructType struct) {
      return complete(struct);
    } else if (inferred instanceof ArrayType array && elements != null) {
      return DataTypes.createArrayType(elements.complete(array.elementType()));
    } else if (inferred instanceof DoubleType && changedByDouble) {
      return exactType();
    }
    return inferred;
  }

  /** A string takes any value as its JSON text, such as an object without keys. */
  private DataType ownType() {
    if (kinds.size() != 1) {
      return DataTypes.StringType;
    }
    return switch (kinds.iterator().next()) {
      case OBJECT ->
          members.values().stream().allMatch(member -> member.kinds.isEmpty())
              ? DataTypes.StringType
              : new StructType();
      case ARRAY ->
          DataTypes.createArrayType(elements == null ? DataTypes.StringType : elements.ownType());
      case BOOLEAN -> DataTypes.BooleanType;
      case NUMBER ->
          fractional
              ? DataTypes.DoubleType
              : wholeDigits <= Decimal.MAX_LONG_DIGITS() ? DataTypes.LongType : exactType();
      case TEXT -> DataTypes.StringType;
    };
  }

  private DataType exactType() {
    return kinds.size() == 1 && wholeDigits + scale <= DecimalType.MAX_PRECISION()
        ? DataTypes.createDecimalType((int) (wholeDigits + scale), (int) scale)
        : DataTypes.StringType;
  }

  private JsonValues addRecords(byte[] text, @Nullable String encoding) {
    try (JsonParser parser =
        encoding == null
            ? LENIENT.createParser(text)
            : LENIENT.createParser(new String(text, Charset.forName(encoding)))) {
      // An array at the top holds one record in each element.
      while (parser.nextToken() != null) {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
          add(parser);
        }
      }
    } catch (IOException | NumberFormatException malformed) {
      // The read names the file.
    }
    return this;
  }

  private void add(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      kinds.add(Kind.OBJECT);
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        JsonValues member = members.computeIfAbsent(parser.currentName(), key -> new JsonValues());
        parser.nextToken();
        member.add(parser);
      }
    } else if (token == JsonToken.START_ARRAY) {
      kinds.add(Kind.ARRAY);
      JsonValues inner = elements == null ? new JsonValues() : elements;
      elements = inner;
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        inner.add(parser);
      }
    } else if (token.isNumeric()) {
      addNumber(parser.getText(), token == JsonToken.VALUE_NUMBER_FLOAT);
    } else if (token != JsonToken.VALUE_NULL) {
      kinds.add(token.isBoolean() ? Kind.BOOLEAN : Kind.TEXT);
    }
  }

  private void addNumber(String text, boolean withFraction) {
    kinds.add(Kind.NUMBER);
    fractional |= withFraction;
    if (!Character.isDigit(text.charAt(text.length() - 1))) {
      // NaN or an infinity, which no decimal holds.
      wholeDigits = Integer.MAX_VALUE;
      return;
    }
    BigDecimal number = new BigDecimal(text);
    long digits = (long) number.precision() - number.scale();
    wholeDigits = Math.max(wholeDigits, digits);
    scale = Math.max(scale, number.scale());
    if (digits > EXACT_DIGITS && !changedByDouble) {
      double nearest = number.doubleValue();
      // A fraction or an exponent says that the writer had a double too.
      changedByDouble =
          Double.isInfinite(nearest)
              || (!withFraction && new BigDecimal(nearest).compareTo(number) != 0);
    }
  }

  private JsonValues merge(JsonValues other) {
    kinds.addAll(other.kinds);
    other.members.forEach((key, values) -> members.merge(key, values, JsonValues::merge));
    if (other.elements != null) {
      elements = elements == null ? other.elements : elements.merge(other.elements);
    }
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    scale = Math.max(scale, other.scale);
    fractional |= other.fractional;
    changedByDouble |= other.changedByDouble;
    return this;
  }

  private static JsonFactory lenient() {
    JsonFactoryBuilder factory = new JsonFactoryBuilder();
    Stream.of(JsonReadFeature.values()).forEach(factory::enable);
    return factory.build();
  }
}
