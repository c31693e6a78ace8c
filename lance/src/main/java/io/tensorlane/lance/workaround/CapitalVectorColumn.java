package io.tensorlane.lance.workaround;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.FileMessages.Manifest;
import io.tensorlane.lance.datafile.ManifestFile;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.VectorModel;
import java.util.Locale;
import java.util.UUID;
import java.util.function.BiFunction;
import org.lance.Dataset;

/**
 * Lance looks for the column of a vector index in lower case when it builds or updates the index.
 * So segments are built from a copy of the manifest in which the column has another name.
 */
public final class CapitalVectorColumn {
  private CapitalVectorColumn() {}

  public static boolean isLowerCase(String column) {
    return column.equals(column.toLowerCase(Locale.ROOT));
  }

  /** A build that commits by itself would commit the other name too. */
  public static boolean canIndex(OpenVersion version, String column) {
    return isLowerCase(column)
        || (version.table().folder().isPresent() && VectorModel.suits(version, column));
  }

  public static void requireIndexable(OpenVersion version, String column) {
    if (!canIndex(version, column)) {
      throw new UsageException(
          "Lance 7.0.0 cannot index the vectors of '%s', whose name has a capital letter, unless they are floats of 32 bits on a store that Hadoop reaches. Rename it with ALTER TABLE."
              .formatted(column));
    }
  }

  /** Gives the work a dataset and a spec with which Lance finds the column. It must not commit. */
  public static <T> T spelled(
      OpenVersion version, IndexSpec spec, BiFunction<Dataset, IndexSpec, T> work) {
    if (!spec.kind().isVector() || isLowerCase(spec.column())) {
      return work.apply(version.dataset(), spec.on(version.storedName(spec.column())));
    }
    String name = "v" + UUID.randomUUID().toString().replace("-", "");
    Manifest.Builder renamed =
        ManifestFile.read(version, version.table().folder().orElseThrow()).toBuilder()
            .clearIndexSection();
    renamed.getFieldsBuilderList().stream()
        .filter(
            field ->
                field.getParentId() < 0
                    && field.getName().equals(version.storedName(spec.column())))
        .forEach(field -> field.setName(name));
    try (Dataset copy = version.edited(renamed.build().toByteArray())) {
      return work.apply(copy, spec.on(name));
    }
  }
}
