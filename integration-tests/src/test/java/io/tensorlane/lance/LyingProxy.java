package io.tensorlane.lance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Passes everything on to a store, and can answer 500 for a manifest that the store has taken. */
final class LyingProxy implements AutoCloseable {
  private static final byte[] FAILURE =
      "HTTP/1.1 500 Internal Server Error\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
          .getBytes(ISO_8859_1);
  private static final Pattern COMMIT = Pattern.compile("^PUT \\S+\\.manifest ");

  final AtomicInteger liesLeft = new AtomicInteger();

  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  LyingProxy(int storePort) throws IOException {
    inBackground(
        () -> {
          while (true) {
            serve(server.accept(), new Socket(InetAddress.getLoopbackAddress(), storePort));
          }
        });
  }

  int port() {
    return server.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }

  private void serve(Socket client, Socket store) {
    AtomicBoolean committing = new AtomicBoolean();
    pump(
        client,
        store,
        request -> {
          committing.compareAndSet(false, COMMIT.matcher(new String(request, ISO_8859_1)).find());
          return request;
        });
    pump(
        store,
        client,
        answer ->
            committing.getAndSet(false) && liesLeft.getAndUpdate(left -> Math.max(0, left - 1)) > 0
                ? FAILURE
                : answer);
  }

  private static void pump(Socket from, Socket to, UnaryOperator<byte[]> change) {
    inBackground(
        () -> {
          try (from;
              to) {
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
              to.getOutputStream().write(change.apply(Arrays.copyOf(buffer, length)));
            }
            return null;
          }
        });
  }

  /** It ends when its socket closes. */
  private static void inBackground(Callable<?> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }
}
