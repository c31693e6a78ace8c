package io.tensorlane.lance.index;

import io.tensorlane.lance.OpenVersion;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.PQBuildParams;
import org.lance.index.vector.SQBuildParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.util.JsonUtils;

/**
 * An index to build.
 *
 * @param column as the SDK's index calls spell it
 * @param settings under Lance's names. Those that are absent have Lance's defaults.
 */
public record IndexSpec(String name, String column, Kind kind, Map<String, Object> settings)
    implements Serializable {
  public static final String DISTANCE_TYPE = "distance_type";
  public static final String PARTITIONS = "num_partitions";
  public static final String SUB_VECTORS = "num_sub_vectors";
  public static final String BITS = "num_bits";
  public static final String SAMPLE_RATE = "sample_rate";
  public static final String ITERATIONS = "max_iters";
  public static final String EDGES = "m";
  public static final String BUILD_CANDIDATES = "ef_construction";
  public static final String LEVELS = "max_level";

  /** How the SDK lets tasks share a build. */
  public enum Sharing {
    /** Each task writes a segment of its own. */
    SEGMENTS,
    /** Each task writes a part, and the parts are merged into one segment. */
    PARTS,
    /** One task builds a segment. Parts would each have their own scale. */
    ONE_SEGMENT,
    /** One call reads all rows, and commits to the table or to a clone of it. */
    NONE
  }

  public enum Kind {
    IVF_FLAT(Sharing.SEGMENTS),
    IVF_PQ(Sharing.SEGMENTS),
    BTREE(Sharing.PARTS),
    BITMAP(Sharing.PARTS),
    ZONEMAP(Sharing.SEGMENTS),
    INVERTED(Sharing.PARTS),
    IVF_HNSW_SQ(Sharing.ONE_SEGMENT),
    NGRAM(Sharing.NONE),
    LABEL_LIST(Sharing.NONE),
    BLOOM_FILTER(Sharing.NONE),
    IVF_SQ(Sharing.ONE_SEGMENT),
    IVF_HNSW_PQ(Sharing.ONE_SEGMENT);

    public final Sharing sharing;

    Kind(Sharing sharing) {
      this.sharing = sharing;
    }

    /** In any letter case, with or without underscores. {@code fts} is lance-spark's name. */
    public static Optional<Kind> parse(String name) {
      String plain = name.equalsIgnoreCase("fts") ? INVERTED.name() : name.replace("_", "");
      return Stream.of(values()).filter(kind -> kind.plainName().equalsIgnoreCase(plain)).findAny();
    }

    public boolean isVector() {
      return name().startsWith("IVF_");
    }

    public boolean hasCodebook() {
      return name().endsWith("_PQ");
    }

    public boolean hasGraph() {
      return name().contains("_HNSW_");
    }

    /** Of a full-text index, Python's lance 0.38 searches only the first segment. */
    public boolean hasOneSegment() {
      return this == INVERTED;
    }

    public IndexType inSdk() {
      return IndexType.valueOf(name());
    }

    private String plainName() {
      return name().replace("_", "").toLowerCase(Locale.ROOT);
    }
  }

  /** The rows that a vector index needs to train on. */
  public int leastRows() {
    return Math.max(
        number(PARTITIONS).orElse(0),
        kind.hasCodebook() ? 1 << quantizer().build().getNumBits() : 0);
  }

  /**
   * Without shared tasks if the SDK cannot give this column a model, or has no fragment to name.
   */
  public Sharing sharingIn(OpenVersion version) {
    return version.listsFragments()
            && !version.fragments().isEmpty()
            && (!kind.isVector() || VectorModel.suits(version, column))
        ? kind.sharing
        : Sharing.NONE;
  }

  public Metric metric() {
    return Metric.parse(String.valueOf(settings.get(DISTANCE_TYPE))).orElse(Metric.L2);
  }

  public IndexSpec on(String otherColumn) {
    return new IndexSpec(name, otherColumn, kind, settings);
  }

  /** In place of any index of the same name. A vector index without a model trains its own. */
  public IndexOptions.Builder options(@Nullable VectorModel model) {
    IndexParams.Builder parameters = IndexParams.builder();
    if (kind.isVector()) {
      parameters.setVectorIndexParams(vectorParameters(model));
    } else {
      parameters.setScalarIndexParams(
          ScalarIndexParams.create(kind.plainName(), JsonUtils.toJson(settings)));
    }
    return IndexOptions.builder(List.of(column), kind.inSdk(), parameters.build())
        .withIndexName(name)
        .replace(true);
  }

  public IvfBuildParams.Builder partitioning() {
    IvfBuildParams.Builder partitions = new IvfBuildParams.Builder();
    number(PARTITIONS).ifPresent(partitions::setNumPartitions);
    number(SAMPLE_RATE).ifPresent(partitions::setSampleRate);
    number(ITERATIONS).ifPresent(partitions::setMaxIters);
    return partitions;
  }

  public PQBuildParams.Builder quantizer() {
    PQBuildParams.Builder codes = new PQBuildParams.Builder();
    number(SUB_VECTORS).ifPresent(codes::setNumSubVectors);
    number(BITS).ifPresent(codes::setNumBits);
    number(SAMPLE_RATE).ifPresent(codes::setSampleRate);
    number(ITERATIONS).ifPresent(codes::setMaxIters);
    return codes;
  }

  private VectorIndexParams vectorParameters(@Nullable VectorModel model) {
    IvfBuildParams.Builder partitions = partitioning();
    PQBuildParams.Builder codes = quantizer();
    if (model != null) {
      partitions.setCentroids(model.centroids);
      Optional.ofNullable(model.codebook).ifPresent(codes::setCodebook);
    }
    VectorIndexParams.Builder parameters =
        new VectorIndexParams.Builder(partitions.build()).setDistanceType(metric().inSdk());
    if (kind.hasCodebook()) {
      parameters.setPqParams(codes.build());
    } else if (kind != Kind.IVF_FLAT) {
      parameters.setSqParams(new SQBuildParams.Builder().build());
    }
    if (kind.hasGraph()) {
      HnswBuildParams.Builder graph = new HnswBuildParams.Builder();
      number(EDGES).ifPresent(graph::setM);
      number(BUILD_CANDIDATES).ifPresent(graph::setEfConstruction);
      number(LEVELS).ifPresent(levels -> graph.setMaxLevel(levels.shortValue()));
      parameters.setHnswParams(graph.build());
    }
    return parameters.build();
  }

  private Optional<Integer> number(String key) {
    return settings.get(key) instanceof Integer value ? Optional.of(value) : Optional.empty();
  }
}
