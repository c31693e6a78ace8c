package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.BatchedCallExec;
import io.tensorlane.connector.lance.read.Distances;
import io.tensorlane.connector.lance.read.NeighborSearch;
import io.tensorlane.lance.index.Metric;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The rows nearest to a vector, of which the last column is the distance. A null vector has none.
 *
 * @param upperBound rows as far as this do not count. NaN for no bound.
 */
record NeighborsFunction(
    NeighborSearch search,
    StructType columns,
    VectorColumn vectors,
    Metric metric,
    int offset,
    float upperBound)
    implements BatchedCallExec.Batched<ArrayData> {

  @Override
  public int batchRows() {
    return search.batchQueries();
  }

  @Override
  public List<ArrayData> produceResults(List<InternalRow> inputs) {
    List<float[]> queries =
        inputs.stream().filter(input -> !input.isNullAt(0)).map(this::queryOf).toList();
    Iterator<List<InternalRow>> found =
        (queries.isEmpty() ? List.<List<InternalRow>>of() : search.nearestTo(queries)).iterator();
    return inputs.stream()
        .<ArrayData>map(
            input ->
                new GenericArrayData(
                    (input.isNullAt(0) ? List.<InternalRow>of() : found.next())
                        .stream()
                            .skip(offset)
                            .filter(row -> !(row.getFloat(columns.size() - 1) >= upperBound))
                            .toArray()))
        .toList();
  }

  private float[] queryOf(InternalRow input) {
    ArrayData given = input.getArray(0);
    List<@Nullable Float> values = new ArrayList<>(given.numElements());
    for (int i = 0; i < given.numElements(); i++) {
      values.add(given.isNullAt(i) ? null : given.getFloat(i));
    }
    return Distances.toArray(vectors.query(values, metric));
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {DistanceFunction.VECTOR};
  }

  @Override
  public DataType resultType() {
    return DataTypes.createArrayType(columns, false);
  }

  @Override
  public String name() {
    return "nearest_neighbors";
  }

  @Override
  public String toString() {
    return name();
  }
}
