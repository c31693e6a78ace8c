package io.tensorlane.connector.lance.read;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.scan.TextMatch;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A condition such as {@code lance_match} in a plan. Its arguments are the columns. It has no value
 * of its own: {@link TextConditions} hands it to the scan.
 *
 * @param boosts for each column
 */
public record TextFunction(String name, String text, TextMatch.Mode mode, List<Float> boosts)
    implements ScalarFunction<Boolean> {

  @Override
  public Boolean produceResult(InternalRow columns) {
    throw misplaced();
  }

  @Override
  public DataType[] inputTypes() {
    return boosts.stream().map(column -> DataTypes.StringType).toArray(DataType[]::new);
  }

  @Override
  public DataType resultType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean isResultNullable() {
    return false;
  }

  @Override
  public String canonicalName() {
    return "tensorlane." + name;
  }

  UsageException misplaced() {
    return new UsageException(
        "%s can only stand in the WHERE clause of a Lance table, on its text columns, and not under OR or NOT. Filter before a limit, a union or an aggregate, or use the function search."
            .formatted(name));
  }
}
