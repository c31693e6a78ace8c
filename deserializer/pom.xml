<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tensorlane</groupId>
    <artifactId>tensorlane-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tensorlane-deserializer</artifactId>
  <description>Stored bytes to Spark values.</description>

  <dependencies>
    <dependency>
      <groupId>io.tensorlane</groupId>
      <artifactId>tensorlane-format</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
    </dependency>
  </dependencies>
</project>
