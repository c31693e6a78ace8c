package io.tensorlane.cli;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.net.URI;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.spark.SparkConf;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;
import org.slf4j.LoggerFactory;

/** Keeps the libraries from printing what does not concern the user. */
final class Noise {
  private static final String SCANNER = "org.lance.ipc.AsyncScanner";
  private static final String SCANNER_SOURCE =
      """
      package org.lance.ipc;
      public class AsyncScanner {
        private void completeTask(long task, long result) {}
        private void failTask(long task, String message) {}
      }
      """;

  private Noise() {}

  static void silence() {
    if (LogManager.getContext(SparkConf.class.getClassLoader(), false)
        instanceof LoggerContext log) {
      log.setConfigLocation(
          URI.create(requireNonNull(Noise.class.getResource("log4j2.properties")).toString()));
    }
    if (ClassLoader.getSystemResource(SCANNER.replace('.', '/') + ".class") == null) {
      defineUnusedScanner();
    }
  }

  /**
   * One of Lance's threads prints a panic unless the system's class loader has this class, which
   * under spark-submit it has not. Nothing in this process uses the class or the thread.
   */
  private static void defineUnusedScanner() {
    try {
      SimpleCompiler compiler = new SimpleCompiler();
      compiler.cook(SCANNER_SOURCE);
      byte[] code = requireNonNull(compiler.getBytecodes().get(SCANNER));
      Method define =
          ClassLoader.class.getDeclaredMethod(
              "defineClass", String.class, byte[].class, int.class, int.class);
      define.setAccessible(true);
      define.invoke(ClassLoader.getSystemClassLoader(), SCANNER, code, 0, code.length);
    } catch (CompileException | ReflectiveOperationException | InaccessibleObjectException e) {
      LoggerFactory.getLogger(Noise.class).debug("Lance will print a harmless panic", e);
    }
  }
}
