package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.support.Python;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The PySpark of the tests has a Connect server, and is of the line 4. */
@Tag("slow")
@EnabledIfSystemProperty(named = Python.CONNECT, matches = ".+")
@EnabledIfSystemProperty(named = "tensorlane.jarSuffix", matches = "spark4.*")
class ConnectIT {
  @Test
  void statementsRunOnceOverSparkConnect(@TempDir Path folder) throws Exception {
    assertThat(
            Python.runOn(
                    Python.CONNECT,
                    folder,
                    "connect_job.py",
                    Jvm.FULL_JAR.toString(),
                    folder.toString())
                .lines())
        .containsSubsequence(
            "tables ['events']",
            "partitions ['day=0', 'day=1']",
            "optimized 4 4",
            "history ['OPTIMIZE', 'DELETE', 'WRITE', 'WRITE', 'WRITE', 'WRITE']",
            "columns ['id', 'day', 'label', 'late']",
            "branch 4 main 5",
            "tags ['first']");
  }
}
