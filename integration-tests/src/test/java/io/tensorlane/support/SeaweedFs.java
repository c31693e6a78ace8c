package io.tensorlane.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A real S3 server on loopback, from the program that {@code -Dtensorlane.seaweedfs} names. */
public final class SeaweedFs implements AutoCloseable {
  private static final Set<Integer> CHOSEN = ConcurrentHashMap.newKeySet();

  public static final String PROPERTY = "tensorlane.seaweedfs";
  public static final String KEY = "dummy-key-id-7Qx";
  public static final String SECRET = "dummy-9fWq3LmZ";
  public static final String REGION = "us-east-1";

  private final int port = freePort();
  private final Process process;

  public SeaweedFs(Path folder) throws Exception {
    Path identities =
        Files.writeString(
            folder.resolve("s3.json"),
            """
        {"identities": [{"name": "tests", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["Admin", "Read", "Write", "List"]}]}
        """
                .formatted(KEY, SECRET));
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty(PROPERTY),
                "server",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.config=" + identities,
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
    Map<String, Integer> ports = new HashMap<>();
    for (String other :
        List.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc")) {
      ports.put(other, freePort());
      command.add("-" + other + "=" + ports.get(other));
    }
    Path log = folder.resolve("seaweedfs.log");
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    for (int wait = 0; !listens(); wait++) {
      if (wait == 1200 || !process.isAlive()) {
        close();
        throw new IOException("SeaweedFS did not start: " + Files.readString(log));
      }
      Thread.sleep(100);
    }
    Process shell =
        new ProcessBuilder(
                command.get(0),
                "shell",
                "-master=127.0.0.1:"
                    + ports.get("master.port")
                    + "."
                    + ports.get("master.port.grpc"))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .redirectInput(
                Files.writeString(folder.resolve("setup"), "s3.bucket.create -name tests\n")
                    .toFile())
            .start();
    if (!shell.waitFor(2, TimeUnit.MINUTES) || shell.exitValue() != 0) {
      shell.destroyForcibly();
      close();
      throw new IOException("SeaweedFS made no bucket: " + Files.readString(log));
    }
  }

  public int port() {
    return port;
  }

  /** With the keys, the region and an endpoint all given, the client asks no other address. */
  public static Map<String, String> options(int port) {
    return Map.of(
        "storage.endpoint",
        "http://127.0.0.1:" + port,
        "storage.region",
        REGION,
        "storage.access_key_id",
        KEY,
        "storage.secret_access_key",
        SECRET,
        "storage.allow_http",
        "true");
  }

  public static String newTable() {
    return "s3://tests/" + UUID.randomUUID() + "/table.lance";
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private boolean listens() {
    try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return probe.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      // The system may give a port again while the server has yet to take it.
      return CHOSEN.add(socket.getLocalPort()) ? socket.getLocalPort() : freePort();
    }
  }
}
