package io.tensorlane.connector.lance.sdk;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashSet;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.CDataDictionaryProvider;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.lance.ipc.LanceScanner;

/**
 * The SDK's schemas and streams as they cross Arrow's C data interface. Its public methods wrap
 * them in Java vectors, which lose a schema's dictionaries and, on Arrow 12, fail on float16. The
 * SDK is bundled at one version, so the two private methods behind them are safe to call.
 */
final class CData {
  private static final Method EXPORT_SCHEMA = method(org.lance.Dataset.class, "importFfiSchema");
  private static final Method EXPORT_STREAM = method(LanceScanner.class, "openStream");

  private CData() {}

  static Schema schemaOf(org.lance.Dataset table) throws IOException {
    try (ArrowSchema exported = ArrowSchema.allocateNew(ArrowMemory.root())) {
      call(EXPORT_SCHEMA, table, exported.memoryAddress());
      return imported(exported);
    }
  }

  static Schema schemaOf(ArrowArrayStream stream) throws IOException {
    try (ArrowSchema exported = ArrowSchema.allocateNew(ArrowMemory.root())) {
      stream.getSchema(exported);
      return imported(exported);
    }
  }

  static void openStream(LanceScanner scanner, ArrowArrayStream target) throws IOException {
    call(EXPORT_STREAM, scanner, target.memoryAddress());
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
