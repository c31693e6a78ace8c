<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tensorlane</groupId>
    <artifactId>tensorlane-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tensorlane-connector</artifactId>
  <description>Everything that Spark calls.</description>

  <dependencies>
    <dependency>
      <groupId>io.tensorlane</groupId>
      <artifactId>tensorlane-deserializer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.tensorlane</groupId>
      <artifactId>tensorlane-serializer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.tensorlane</groupId>
      <artifactId>tensorlane-lance</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.antlr</groupId>
        <artifactId>antlr4-maven-plugin</artifactId>
        <version>${antlr.version}</version>
        <configuration>
          <listener>false</listener>
          <treatWarningsAsErrors>true</treatWarningsAsErrors>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>antlr4</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <!-- Only Spark 4 has stored procedures. -->
              <compileSourceRoots>
                <root>${project.basedir}/src/main/java</root>
                <root>${project.build.directory}/generated-sources/antlr4</root>
                <root>${project.basedir}/src/${spark.line}/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
