<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tensorlane</groupId>
    <artifactId>tensorlane-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tensorlane-bundle</artifactId>
  <description>The jars that users ship.</description>

  <dependencies>
    <dependency>
      <groupId>io.tensorlane</groupId>
      <artifactId>tensorlane-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <properties>
    <jar.suffix>${spark.line}_${scala.binary.version}-${project.version}.jar</jar.suffix>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${project.basedir}/..</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <configuration>
          <filesets>
            <fileset>
              <directory>${project.basedir}/target</directory>
              <includes>
                <include>*-${spark.line}_*.jar</include>
              </includes>
            </fileset>
          </filesets>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <createDependencyReducedPom>false</createDependencyReducedPom>
          <filters>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>META-INF/MANIFEST.MF</exclude>
                <exclude>META-INF/maven/**</exclude>
                <exclude>META-INF/DEPENDENCIES</exclude>
                <exclude>module-info.class</exclude>
                <exclude>META-INF/versions/*/module-info.class</exclude>
              </excludes>
            </filter>
          </filters>
        </configuration>
        <executions>
          <execution>
            <id>tfrecord-only</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.basedir}/target/tensorlane-tfrecord-${jar.suffix}</outputFile>
              <artifactSet>
                <includes>
                  <include>io.tensorlane:*</include>
                </includes>
                <excludes>
                  <exclude>io.tensorlane:tensorlane-cli</exclude>
                </excludes>
              </artifactSet>
              <filters combine.children="append">
                <filter>
                  <artifact>io.tensorlane:*</artifact>
                  <excludes>
                    <exclude>**/lance/**</exclude>
                    <exclude>**/arrow/**</exclude>
                    <exclude>META-INF/services/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/services/org.apache.spark.sql.sources.DataSourceRegister</resource>
                  <file>${project.basedir}/src/main/tfrecord-only/org.apache.spark.sql.sources.DataSourceRegister</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
          <execution>
            <id>full</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.basedir}/target/tensorlane-${jar.suffix}</outputFile>
              <filters combine.children="append">
                <filter>
                  <!-- Of these 78 MB, Lance needs two interfaces. -->
                  <artifact>org.apache.arrow:arrow-dataset</artifact>
                  <includes>
                    <include>org/apache/arrow/dataset/scanner/Scanner.class</include>
                    <include>org/apache/arrow/dataset/scanner/ScanTask.class</include>
                  </includes>
                </filter>
              </filters>
              <!-- Arrow and Lance stay where they are: the native library finds their classes by name. -->
              <relocations>
                <relocation>
                  <pattern>picocli</pattern>
                  <shadedPattern>io.tensorlane.shaded.picocli</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>io.tensorlane.cli.Main</mainClass>
                  <manifestEntries>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
