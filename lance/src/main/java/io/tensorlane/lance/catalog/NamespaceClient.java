package io.tensorlane.lance.catalog;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.workaround.ScannerStandIn;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.RestNamespace;

/** How to reach a catalog's server. It travels to the executors, each of which connects once. */
public record NamespaceClient(String impl, Map<String, String> settings) implements Serializable {
  private static final Map<String, String> SHORT_NAMES =
      Map.of(
          "glue", "org.lance.namespace.glue.GlueNamespace",
          "hive2", "org.lance.namespace.hive2.Hive2Namespace",
          "hive3", "org.lance.namespace.hive3.Hive3Namespace");

  private static final Map<NamespaceClient, LanceNamespace> CONNECTED = new ConcurrentHashMap<>();

  public NamespaceClient {
    settings = Map.copyOf(settings);
  }

  LanceNamespace connect() {
    return CONNECTED.computeIfAbsent(
        this,
        absent -> {
          ScannerStandIn.loadLibrary();
          LanceNamespace client = instantiate();
          client.initialize(settings, ArrowMemory.root());
          return client;
        });
  }

  /** The settings may hold credentials. */
  @Override
  public String toString() {
    return impl;
  }

  private LanceNamespace instantiate() {
    String name = SHORT_NAMES.getOrDefault(impl, impl);
    try {
      ClassLoader loader =
          Objects.requireNonNullElse(
              Thread.currentThread().getContextClassLoader(), getClass().getClassLoader());
      return impl.equals("rest")
          ? new RestNamespace()
          : Class.forName(name, false, loader)
              .asSubclass(LanceNamespace.class)
              .getConstructor()
              .newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw new UsageException(
          "A catalog's impl cannot be '%s': no LanceNamespace of the class %s can be made. Use dir or rest, or add that class's jar."
              .formatted(impl, name),
          e);
    }
  }
}
