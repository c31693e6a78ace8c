package io.tensorlane.cli.terminal;

import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Shows on a terminal how far the running stage has come. */
public final class Progress extends SparkListener implements AutoCloseable {
  private static final int BAR_WIDTH = 20;
  private static final long REDRAW_MILLIS = 500;

  private final SparkContext spark;
  private final Console console;
  private final Timer timer = new Timer("progress", true);
  private final long startNanos = System.nanoTime();
  private int tasks;
  private int done;
  private boolean closed;

  private Progress(SparkContext spark, Console console) {
    this.spark = spark;
    this.console = console;
  }

  public static Progress start(SparkContext spark, Console console) {
    Progress progress = new Progress(spark, console);
    if (console.isTerminal()) {
      spark.addSparkListener(progress);
      progress.timer.schedule(
          new TimerTask() {
            @Override
            public void run() {
              progress.draw();
            }
          },
          REDRAW_MILLIS,
          REDRAW_MILLIS);
    }
    return progress;
  }

  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted stage) {
    tasks = stage.stageInfo().numTasks();
    done = 0;
    draw();
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
    done = Math.min(tasks, done + (task.taskInfo().successful() ? 1 : 0));
  }

  @Override
  public void close() {
    timer.cancel();
    spark.removeSparkListener(this);
    synchronized (this) {
      closed = true;
      console.clearProgress();
    }
  }

  private synchronized void draw() {
    if (tasks > 0 && !closed) {
      int filled = (int) ((long) BAR_WIDTH * done / tasks);
      console.showProgress(
          "[%s%s] %s/%s tasks, %s s"
              .formatted(
                  "#".repeat(filled),
                  " ".repeat(BAR_WIDTH - filled),
                  done,
                  tasks,
                  Duration.ofNanos(System.nanoTime() - startNanos).toSeconds()));
    }
  }
}
