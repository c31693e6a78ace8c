package io.tensorlane.lance.index;

import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.Extent;
import io.tensorlane.lance.datafile.FileMessages.Partitions;
import io.tensorlane.lance.datafile.FileMessages.Tensor;
import io.tensorlane.lance.datafile.FileMetadata;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.storage.StoredFile;
import io.tensorlane.lance.storage.TableFolder;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** What the segments of a vector index share: its centroids, and for IVF_PQ its codebook. */
public final class VectorModel implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int FLOATS = 2;

  final float[] centroids;
  final float @Nullable [] codebook;

  public VectorModel(float[] centroids, float @Nullable [] codebook) {
    this.centroids = centroids;
    this.codebook = codebook;
  }

  /** The SDK takes a model only as floats, and only for a column of floats. */
  public static boolean suits(OpenVersion version, String column) {
    return version.schema().getFields().stream()
        .filter(field -> field.getName().equals(column))
        .anyMatch(VectorModel::suits);
  }

  public static boolean suits(Field column) {
    return column.getType() instanceof ArrowType.FixedSizeList
        && column.getChildren().get(0).getType() instanceof ArrowType.FloatingPoint values
        && values.getPrecision() == FloatingPointPrecision.SINGLE;
  }

  /** That of the first segment, from its files. Empty if those are out of reach, or too old. */
  public static Optional<VectorModel> of(TableIndex index, IndexSpec.Kind kind) {
    UUID first = index.segments().get(0).uuid();
    TableHandle table = IndexFiles.holderOf(index.version().table(), first);
    String folder = IndexFiles.folderOf(first);
    String storage = folder + "/auxiliary.idx";
    if (!table.has(storage, TableFolder.Kind.FILE)) {
      return Optional.empty();
    }
    Optional<float[]> centroids =
        FragmentFiles.read(
            table,
            folder + "/index.idx",
            file -> floats(Partitions.parseFrom(buffer(file, 1)).getCentroids()));
    return kind.hasCodebook()
        ? FragmentFiles.read(table, storage, file -> floats(Tensor.parseFrom(buffer(file, 2))))
            .flatMap(codebook -> centroids.map(values -> new VectorModel(values, codebook)))
        : centroids.map(values -> new VectorModel(values, null));
  }

  /** Empty if the file has no such buffer. */
  private static ByteBuffer buffer(StoredFile file, int index) throws IOException {
    long size = file.size();
    long start = new Extent(size - FileMetadata.FOOTER_BYTES, Long.BYTES).read(file).getLong();
    List<Extent> buffers =
        new FileMetadata(start, new Extent(start, size - start).read(file)).buffers();
    return index < buffers.size() ? buffers.get(index).read(file) : ByteBuffer.allocate(0);
  }

  private static Optional<float[]> floats(Tensor tensor) {
    FloatBuffer stored =
        tensor.getValues().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
    float[] values = new float[stored.remaining()];
    stored.get(values);
    return Optional.of(values).filter(any -> tensor.getType() == FLOATS && values.length > 0);
  }
}
