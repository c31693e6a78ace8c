package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.TableLocation;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Those who are told of each table that this JVM has changed, on the thread that committed. */
public final class CommitListeners {
  private static final List<Consumer<TableLocation>> ALL = new CopyOnWriteArrayList<>();

  private CommitListeners() {}

  /** The listener must not throw, since the commit has landed. */
  public static void add(Consumer<TableLocation> listener) {
    ALL.add(listener);
  }

  static void committed(TableLocation table) {
    ALL.forEach(listener -> listener.accept(table));
  }
}
