package io.tensorlane.lance.catalog;

import io.tensorlane.format.UsageException;
import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.storage.Secrets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.errors.NamespaceNotFoundException;
import org.lance.namespace.errors.TableNotFoundException;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DeregisterTableRequest;
import org.lance.namespace.model.DescribeNamespaceRequest;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;
import org.lance.namespace.model.DropNamespaceRequest;
import org.lance.namespace.model.DropTableRequest;
import org.lance.namespace.model.ListNamespacesRequest;
import org.lance.namespace.model.ListNamespacesResponse;
import org.lance.namespace.model.ListTablesRequest;
import org.lance.namespace.model.ListTablesResponse;
import org.lance.namespace.model.RegisterTableRequest;

/**
 * The calls of one of Lance's namespace clients, with absence as a value and failures in plain
 * words.
 */
final class Namespaces {
  private final Supplier<LanceNamespace> client;
  private final UnaryOperator<String> explain;

  Namespaces(NamespaceClient server) {
    this(server::connect, message -> Secrets.hide(message, server.settings()));
  }

  /** The function takes the secrets out of a message. */
  Namespaces(Supplier<LanceNamespace> client, UnaryOperator<String> explain) {
    this.client = client;
    this.explain = explain;
  }

  /** Its properties. Empty if there is no such namespace. */
  Optional<Map<String, String>> describe(List<String> namespace) {
    return unlessAbsent(
        "describe the namespace",
        namespace,
        server ->
            Objects.requireNonNullElse(
                server
                    .describeNamespace(new DescribeNamespaceRequest().id(namespace))
                    .getProperties(),
                Map.of()));
  }

  Optional<DescribeTableResponse> describeTable(List<String> table) {
    return unlessAbsent(
        "describe the table",
        table,
        server -> server.describeTable(new DescribeTableRequest().id(table).vendCredentials(true)));
  }

  List<String> children(List<String> namespace) {
    return pages(
        namespace,
        (server, token) ->
            server.listNamespaces(new ListNamespacesRequest().id(namespace).pageToken(token)),
        ListNamespacesResponse::getNamespaces,
        ListNamespacesResponse::getPageToken);
  }

  /** A table that is only declared has no version yet. */
  List<String> tables(List<String> namespace, boolean withDeclared) {
    return pages(
        namespace,
        (server, token) ->
            server.listTables(
                new ListTablesRequest()
                    .id(namespace)
                    .includeDeclared(withDeclared)
                    .pageToken(token)),
        ListTablesResponse::getTables,
        ListTablesResponse::getPageToken);
  }

  void create(List<String> namespace, Map<String, String> properties) {
    call(
        action("create the namespace", namespace),
        server ->
            server.createNamespace(
                new CreateNamespaceRequest().id(namespace).properties(properties)));
  }

  void drop(List<String> namespace) {
    call(
        action("drop the namespace", namespace),
        server -> server.dropNamespace(new DropNamespaceRequest().id(namespace)));
  }

  void declare(List<String> table) {
    call(
        action("create the table", table),
        server -> server.declareTable(new DeclareTableRequest().id(table)));
  }

  void register(List<String> table, String relativeLocation) {
    call(
        action("create the table", table),
        server ->
            server.registerTable(new RegisterTableRequest().id(table).location(relativeLocation)));
  }

  /** It leaves the files. */
  void deregister(List<String> table) {
    unlessAbsent(
        "drop the table",
        table,
        server -> server.deregisterTable(new DeregisterTableRequest().id(table)));
  }

  boolean dropTable(List<String> table) {
    return unlessAbsent(
            "drop the table", table, server -> server.dropTable(new DropTableRequest().id(table)))
        .isPresent();
  }

  <T> T call(String action, Function<LanceNamespace, T> work) {
    try {
      return work.apply(client.get());
    } catch (UsageException | LanceException e) {
      throw e;
    } catch (Exception e) {
      // The native code throws checked exceptions that it does not declare.
      throw LanceException.of("The catalog could not " + action, e, explain);
    }
  }

  private <T> Optional<T> unlessAbsent(
      String action, List<String> id, Function<LanceNamespace, T> work) {
    return call(
        action(action, id),
        server -> {
          try {
            return Optional.of(work.apply(server));
          } catch (TableNotFoundException | NamespaceNotFoundException absent) {
            return Optional.empty();
          }
        });
  }

  private <T> List<String> pages(
      List<String> namespace,
      BiFunction<LanceNamespace, @Nullable String, T> page,
      Function<T, Set<String>> names,
      Function<T, @Nullable String> next) {
    return unlessAbsent(
            "list the namespace",
            namespace,
            server -> {
              Set<String> all = new TreeSet<>();
              String token = null;
              do {
                T answer = page.apply(server, token);
                // A page without a new name ends it too, since a server may ignore the token.
                token =
                    all.addAll(names.apply(answer)) || names.apply(answer).isEmpty()
                        ? next.apply(answer)
                        : null;
              } while (token != null && !token.isEmpty());
              return List.copyOf(all);
            })
        .orElse(List.of());
  }

  private static String action(String action, List<String> id) {
    return "%s '%s'".formatted(action, String.join(".", id));
  }
}
