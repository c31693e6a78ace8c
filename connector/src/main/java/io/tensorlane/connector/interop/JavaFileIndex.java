package io.tensorlane.connector.interop;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.PartitionPath;
import org.apache.spark.sql.execution.datasources.PartitionSpec;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** A view of another index, whose files are grouped into partitions by more than their folders. */
@SuppressWarnings("MissingOverride")
public abstract class JavaFileIndex extends PartitioningAwareFileIndex {
  protected final PartitioningAwareFileIndex base;

  /** The values are those of the partition columns. */
  public record Group(InternalRow values, List<FileStatus> files) {}

  protected JavaFileIndex(SparkSession session, PartitioningAwareFileIndex base) {
    super(session, ScalaCollections.toScalaMap(Map.of()), scala.Option.empty(), NoopCache$.MODULE$);
    this.base = base;
  }

  /** The partitions of an index, with their files that are not empty. */
  public static List<Group> groupsOf(PartitioningAwareFileIndex index) {
    Seq<Expression> none = ScalaCollections.toSeq(List.of());
    return ScalaCollections.toList(index.listFiles(none, none)).stream()
        .map(
            folder ->
                new Group(
                    folder.values(),
                    ScalaCollections.toList(folder.files()).stream()
                        .map(FileStatusWithMetadata::fileStatus)
                        .toList()))
        .toList();
  }

  protected abstract StructType partitionColumns();

  protected abstract List<Group> groups();

  /** Takes the values of the partitions that a query is about to read. */
  protected abstract void beforeReading(List<InternalRow> partitions);

  public final PartitionSpec partitionSpec() {
    List<Group> groups = groups();
    return new PartitionSpec(
        partitionColumns(),
        ScalaCollections.toSeq(
            IntStream.range(0, groups.size())
                .mapToObj(i -> new PartitionPath(groups.get(i).values, keyOf(i)))
                .toList()));
  }

  @SuppressWarnings({"unchecked", "cast"}) // The static type of updated() differs by version.
  public final scala.collection.immutable.Map<Path, FileStatus[]> leafDirToChildrenFiles() {
    scala.collection.immutable.Map<Path, FileStatus[]> byKey =
        scala.collection.immutable.Map$.MODULE$.empty();
    for (Group group : groups()) {
      byKey =
          (scala.collection.immutable.Map<Path, FileStatus[]>)
              byKey.updated(keyOf(byKey.size()), group.files.toArray(FileStatus[]::new));
    }
    return byKey;
  }

  public final scala.collection.mutable.LinkedHashMap<Path, FileStatus> leafFiles() {
    scala.collection.mutable.LinkedHashMap<Path, FileStatus> byPath =
        new scala.collection.mutable.LinkedHashMap<>();
    groups().forEach(group -> group.files.forEach(file -> byPath.put(file.getPath(), file)));
    return byPath;
  }

  public final Seq<FileStatus> allFiles() {
    return ScalaCollections.toSeq(
        groups().stream().flatMap(group -> group.files.stream()).toList());
  }

  public final Seq<Path> rootPaths() {
    return base.rootPaths().toList();
  }

  public final Seq<PartitionDirectory> listFiles(
      scala.collection.Seq<Expression> partitionFilters,
      scala.collection.Seq<Expression> dataFilters) {
    List<PartitionDirectory> kept =
        ScalaCollections.toList(super.listFiles(partitionFilters.toList(), dataFilters.toList()));
    beforeReading(kept.stream().map(PartitionDirectory::values).toList());
    return ScalaCollections.toSeq(kept);
  }

  public final Seq<PartitionDirectory> listFiles(
      Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
    return listFiles((scala.collection.Seq<Expression>) partitionFilters, dataFilters);
  }

  /** Spark looks a partition's files up by a folder, which need not exist. */
  private static Path keyOf(int group) {
    return new Path("/" + group);
  }
}
