<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tensorlane</groupId>
    <artifactId>tensorlane-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tensorlane-cli</artifactId>
  <description>The command line.</description>

  <dependencies>
    <dependency>
      <groupId>io.tensorlane</groupId>
      <artifactId>tensorlane-connector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
    </dependency>
  </dependencies>
</project>
