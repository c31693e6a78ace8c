package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.lance.scan.Filter;
import io.tensorlane.lance.scan.Query;
import io.tensorlane.lance.scan.ScanSpec;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A condition that a search applies before it ranks the rows. */
public final class Prefilter {
  public static final Prefilter NONE = new Prefilter(Filter.NONE, Selection.ALL);

  private final Filter filter;

  /** Its hints are required, since Spark does not apply them again. */
  private final Selection selection;

  private Prefilter(Filter filter, Selection selection) {
    this.filter = filter;
    this.selection = selection;
  }

  /** From the optimized plan of a filtered table. Empty if a task cannot evaluate all of it. */
  public static Optional<Prefilter> of(LogicalPlan filtered) {
    if (filtered instanceof LocalRelation nothing && nothing.data().isEmpty()) {
      return Optional.of(
          new Prefilter(
              new Filter("false", Set.of(), false),
              Selection.ALL.withFilter(List.of(new Literal(false, DataTypes.BooleanType)))));
    }
    return ScanChain.of(filtered)
        .filter(chain -> chain.hinted() && chain.scan().spec().query() instanceof Query.Plain)
        .map(chain -> new Prefilter(chain.scan().spec().filter(), chain.scan().selection()));
  }

  /** Whether Lance can apply all of it, as it must in a search by an index. */
  public boolean isLances() {
    return selection.hints().isEmpty();
  }

  /** A scan of these columns of the nearest rows that meet it. */
  public LanceScan search(
      SparkSession spark, Snapshot table, StructType columns, Query.Nearest nearest) {
    Projection projection = Projection.of(columns, table.fields());
    return new LanceScan(
            spark,
            table,
            projection,
            ScanSpec.of(table.version(), projection.fields()).withFilter(filter).withQuery(nearest),
            ScanSettings.parse(Map.of(LanceOptions.COLUMNAR.key(), "false")),
            null)
        .with(selection);
  }
}
