package io.tensorlane.lance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.lance.storage.bridge.Bridge;
import io.tensorlane.lance.workaround.ScannerStandIn;
import io.tensorlane.support.StandInS3;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.namespace.RestAdapter;
import org.lance.namespace.model.DeclareTableRequest;

/** Against the SDK's own server, which here keeps the versions. */
class RestCatalogTest extends NamespaceTests {
  private final List<AutoCloseable> servers = new ArrayList<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile UnaryOperator<String> answers = UnaryOperator.identity();
  private Map<String, String> settings;

  @Override
  Map<String, String> settings() {
    if (settings == null) {
      settings = serve(Map.of("root", root().toString(), "table_version_tracking_enabled", "true"));
    }
    return settings;
  }

  @AfterEach
  void stopServers() throws Exception {
    for (AutoCloseable server : servers) {
      server.close();
    }
  }

  /** Behind a gate that wants a key, and notes each request. */
  private Map<String, String> serve(Map<String, String> backend) {
    ScannerStandIn.loadLibrary();
    Bridge.tuneServers();
    RestAdapter adapter = new RestAdapter("dir", backend, "127.0.0.1", 0);
    adapter.start();
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    try {
      HttpServer gate =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      gate.createContext(
          "/",
          http -> {
            requests.add(http.getRequestURI().getPath());
            String key = http.getRequestHeaders().getFirst("x-api-key");
            HttpResponse<String> answer =
                !"open-sesame".equals(key)
                    ? null
                    : client
                        .sendAsync(
                            HttpRequest.newBuilder(
                                    URI.create(
                                        "http://127.0.0.1:"
                                            + adapter.getPort()
                                            + http.getRequestURI()))
                                .header("Content-Type", "application/json")
                                .method(
                                    http.getRequestMethod(),
                                    HttpRequest.BodyPublishers.ofByteArray(
                                        http.getRequestBody().readAllBytes()))
                                .build(),
                            HttpResponse.BodyHandlers.ofString())
                        .join();
            byte[] body =
                (answer == null ? "the key " + key + " is wrong" : answers.apply(answer.body()))
                    .getBytes(UTF_8);
            http.sendResponseHeaders(
                answer == null ? 401 : answer.statusCode(), body.length == 0 ? -1 : body.length);
            http.getResponseBody().write(body);
            http.close();
          });
      gate.start();
      servers.add(() -> gate.stop(0));
      servers.add(adapter);
      return Map.of(
          "impl",
          "rest",
          "uri",
          "http://127.0.0.1:" + gate.getAddress().getPort(),
          "headers.x-api-key",
          "open-sesame");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void everyCommitGoesThroughAServerThatAsksForIt() {
    sql(
        "CREATE TABLE c.default.t PARTITIONED BY (day) AS SELECT id, id % 2 AS day, string(id) AS text FROM range(0, 8, 1, 2)");
    assertThat(
            race(3, job -> sql("INSERT INTO c.default.t VALUES (%d, 0, 'x')".formatted(8 + job))))
        .containsOnlyNulls();
    for (String statement :
        List.of(
            "UPDATE %s SET text = 'y' WHERE id = 1",
            "ALTER TABLE %s CREATE INDEX i USING btree (id)",
            "ALTER TABLE %s CREATE INDEX n USING ngram (text)",
            "OPTIMIZE %s",
            "RESTORE %s TO VERSION AS OF 5")) {
      sql(statement.formatted("c.default.t"));
    }
    assertThat(requests.stream().filter(path -> path.endsWith("/version/create")).count())
        .isGreaterThanOrEqualTo(sql("DESCRIBE HISTORY c.default.t").count());
    assertThat(ids(sql("SELECT * FROM c.default.t VERSION AS OF 1"))).isEqualTo(range(8));
    sql("VACUUM c.default.t RETAIN 0 HOURS");
    assertThat(ids(spark.table("c.default.t"))).isEqualTo(range(11));
    assertThat(failureOf("ALTER TABLE c.default.t CREATE BRANCH b")).contains("keeps its versions");
  }

  @Test
  void aNameThatAUrlWouldChangeMeansNoOtherTable() {
    sql("CREATE NAMESPACE c.db");
    asOtherClient(
        client -> client.declareTable(new DeclareTableRequest().id(List.of("db", "a+b"))));
    sql("DROP TABLE IF EXISTS c.db.`a b`");
    assertThat(requests).noneMatch(path -> path.contains("a+b"));
    for (String name : List.of("a b", "größe", "a#b", "a'b", "50%")) {
      assertThat(failureOf("CREATE TABLE c.db.`" + name + "` (id INT)"))
          .contains("cannot name a table");
      assertThat(failureOf("CREATE NAMESPACE c.`" + name + "`"))
          .contains("cannot name a namespace");
    }
  }

  @Test
  void aWrongKeyIsReportedAndNotShown() {
    define(
        "wrong", LanceOptions.merged(settings(), Map.of("headers.x-api-key", "my-private-words")));
    assertThat(failureOf("SHOW NAMESPACES IN wrong"))
        .contains("is wrong")
        .doesNotContain("my-private-words");
    assertThat(text(sql("SET")).toString()).doesNotContain("my-private-words");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void usesAndRenewsTheCredentialsOfTheServer(boolean managed) throws Exception {
    StandInS3 store = new StandInS3();
    Map<String, String> backend =
        new HashMap<>(
            Map.of(
                "root",
                "s3://bucket/tables",
                "vend_input_storage_options",
                "true",
                "vend_input_storage_options_refresh_interval_millis",
                "1",
                "table_version_tracking_enabled",
                String.valueOf(managed)));
    Map.of(
            "endpoint",
            store.endpoint(),
            "region",
            "us-east-1",
            "allow_http",
            "true",
            "access_key_id",
            "of-the-server",
            "secret_access_key",
            "dummy")
        .forEach((key, value) -> backend.put("storage." + key, value));
    define("vending", serve(backend));
    servers.add(store);
    answers = body -> body.replace("of-the-server", "first");
    sql("CREATE TABLE vending.default.t AS SELECT id FROM range(5)");
    Dataset<Row> loaded = spark.table("vending.default.t");
    assertThat(ids(loaded)).isEqualTo(range(5));
    assertThat(store.requests)
        .filteredOn(request -> request.key().matches(".*\\$t/data/.*"))
        .isNotEmpty()
        .allMatch(request -> request.keyId().equals("first"));

    answers = body -> body.replace("of-the-server", "second");
    store.fault = request -> request.keyId().equals("first") ? 403 : 0;
    assertThat(ids(loaded)).isEqualTo(range(5));
    sql("DELETE FROM vending.default.t WHERE id > 2");
    assertThat(ids(spark.table("vending.default.t"))).isEqualTo(range(3));
  }
}
