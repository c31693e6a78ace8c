package io.tensorlane.lance.jni;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.spark.unsafe.Platform;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives back to Linux the memory that Lance has freed. glibc would keep it in the arena of each
 * thread that ever held it, so that the process grows to the sum of all their peaks.
 */
public final class NativeHeap {
  private static final Logger LOG = LoggerFactory.getLogger(NativeHeap.class);
  private static final Pattern RESIDENT = Pattern.compile("RssAnon:\\s+(\\d+) kB");
  private static final long CHECK_NANOS = 20_000_000;

  /** A trim is followed by a pause this many times as long, which bounds its cost. */
  private static final int PAUSE_FACTOR = 20;

  /** Freeing a block of up to 32 MiB makes glibc keep twice as much atop each arena, untrimmed. */
  private static final long LEAST_MAPPED_BYTES = 33 << 20;

  private static final NativeHeap PROCESS =
      new NativeHeap(NativeHeap::residentBytes, NativeHeap::trim);

  interface Gauge {
    long bytes() throws IOException;
  }

  interface Trimmer {
    void trim() throws JMException;
  }

  private final Gauge resident;
  private final Trimmer trimmer;
  private final Lock lock = new ReentrantLock();
  private long nextCheck = System.nanoTime();
  private long leastBytes = Long.MAX_VALUE;
  private boolean unsupported;
  private volatile boolean written;

  NativeHeap(Gauge resident, Trimmer trimmer) {
    this.resident = resident;
    this.trimmer = trimmer;
  }

  public static void keepTrimInWrite() {
    PROCESS.written = true;
    keepTrim();
  }

  /** Cheap enough for every batch, and it waits for no other thread. */
  public static void keepTrim() {
    if (PROCESS.lock.tryLock()) {
      try {
        long start = System.nanoTime();
        if (start - PROCESS.nextCheck >= 0) {
          PROCESS.trimIfGrown(
              PROCESS.written ? MemoryBudget.FREED_BYTES_IN_WRITE : MemoryBudget.FREED_BYTES);
          PROCESS.written = false;
          PROCESS.nextCheck =
              start + Math.max(CHECK_NANOS, PAUSE_FACTOR * (System.nanoTime() - start));
        }
      } finally {
        PROCESS.lock.unlock();
      }
    }
  }

  /** A large buffer that takes memory only where it is written. The caller closes it. */
  public static ArrowBuf map(long bytes, BufferAllocator allocator) {
    long address = Platform.allocateMemory(Math.max(bytes, LEAST_MAPPED_BYTES));
    return allocator.wrapForeignAllocation(
        new ForeignAllocation(bytes, address) {
          @Override
          protected void release0() {
            Platform.freeMemory(address);
          }
        });
  }

  void trimIfGrown(long allowedBytes) {
    if (unsupported) {
      return;
    }
    try {
      long bytes = resident.bytes();
      if (bytes - leastBytes > allowedBytes) {
        trimmer.trim();
        leastBytes = resident.bytes();
      } else {
        leastBytes = Math.min(leastBytes, bytes);
      }
    } catch (IOException | JMException e) {
      LOG.debug("This system cannot trim its native heap", e);
      unsupported = true;
    }
  }

  static long residentBytes() throws IOException {
    Matcher size = RESIDENT.matcher(Files.readString(Path.of("/proc/self/status")));
    if (!size.find()) {
      throw new IOException("The process's status has no resident size");
    }
    return Long.parseLong(size.group(1)) << 10;
  }

  /** As {@code jcmd System.trim_native_heap} does. */
  static void trim() throws JMException {
    ManagementFactory.getPlatformMBeanServer()
        .invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"),
            "systemTrimNativeHeap",
            null,
            null);
  }
}
