package io.tensorlane.lance.workaround;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.FileMessages.Manifest;
import io.tensorlane.lance.datafile.ManifestFile;
import io.tensorlane.lance.jni.ArrowMemory;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.CDataDictionaryProvider;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.lance.ipc.LanceScanner;
import org.lance.schema.LanceField;

/**
 * The SDK's schemas and streams as they cross Arrow's C data interface. Its public methods wrap
 * them in Java vectors, which lose a schema's dictionaries and, on Arrow 12, fail on float16. The
 * SDK is bundled at one version, so the two private methods behind them are safe to call. Its only
 * call for field ids fails on dictionaries.
 */
public final class SchemaExport {
  private static final Method EXPORT_SCHEMA = method(org.lance.Dataset.class, "importFfiSchema");
  private static final Method EXPORT_STREAM = method(LanceScanner.class, "openStream");

  private SchemaExport() {}

  public static Schema of(org.lance.Dataset table) throws IOException {
    try (ArrowSchema exported = ArrowSchema.allocateNew(ArrowMemory.root())) {
      call(EXPORT_SCHEMA, table, exported.memoryAddress());
      return imported(exported);
    }
  }

  public static Schema of(ArrowArrayStream stream) throws IOException {
    try (ArrowSchema exported = ArrowSchema.allocateNew(ArrowMemory.root())) {
      stream.getSchema(exported);
      return imported(exported);
    }
  }

  public static void openStream(LanceScanner scanner, ArrowArrayStream target) throws IOException {
    call(EXPORT_STREAM, scanner, target.memoryAddress());
  }

  /** The columns with their field ids. Throws if those cannot be had. */
  public static List<Field> withIds(OpenVersion version) {
    return numberedColumns(version)
        .orElseThrow(
            () ->
                new UsageException(
                    "The Lance table %s has a dictionary or a vector of vectors, and so cannot be changed without Hadoop's connector for that store. Add its jar, with its credentials."
                        .formatted(version.table())));
  }

  /** Empty if the SDK cannot give the field ids, and only it can reach the manifest. */
  public static Optional<List<Field>> numberedColumns(OpenVersion version) {
    return version.cached(
        LanceField.class,
        () -> idsOf(version).map(ids -> FieldIds.copy(version.schema().getFields(), ids)));
  }

  private static Optional<List<FieldIds.Node>> idsOf(OpenVersion version) {
    try {
      return Optional.of(nodes(version.dataset().getLanceSchema().fields()));
    } catch (RuntimeException unsupportedType) {
      return version
          .table()
          .folder()
          .map(
              folder ->
                  nodes(
                      ManifestFile.read(version, folder).getFieldsList().stream()
                          .collect(Collectors.groupingBy(Manifest.Field::getParentId)),
                      -1));
    }
  }

  private static List<FieldIds.Node> nodes(List<LanceField> fields) {
    return fields.stream()
        .map(field -> new FieldIds.Node(field.getId(), nodes(field.getChildren())))
        .toList();
  }

  private static List<FieldIds.Node> nodes(
      Map<Integer, List<Manifest.Field>> byParent, int parent) {
    return byParent.getOrDefault(parent, List.of()).stream()
        .map(field -> new FieldIds.Node(field.getId(), nodes(byParent, field.getId())))
        .toList();
  }

  /** A dictionary field gets the type of its values. */
  private static Schema imported(ArrowSchema exported) {
    try (CDataDictionaryProvider dictionaries = new CDataDictionaryProvider()) {
      Schema schema = Data.importSchema(ArrowMemory.root(), exported, dictionaries);
      return new Schema(
          schema.getFields().stream()
              .map(field -> DictionaryUtility.toMessageFormat(field, dictionaries, new HashSet<>()))
              .toList(),
          schema.getCustomMetadata());
    }
  }

  private static void call(Method method, Object owner, long address) throws IOException {
    try {
      method.invoke(owner, address);
    } catch (InvocationTargetException e) {
      throw new IOException(e.getTargetException().getMessage(), e);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static Method method(Class<?> owner, String name) {
    try {
      Method method = owner.getDeclaredMethod(name, long.class);
      method.setAccessible(true);
      return method;
    } catch (NoSuchMethodException e) {
      throw new LinkageError(
          "Another version of the Lance SDK is on the class path, ahead of Tensorlane's", e);
    }
  }
}
