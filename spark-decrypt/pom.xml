<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>lethe-spark-decrypt</artifactId>
  <description>The Spark SQL function that opens encrypted values, in one jar for an analyst's cluster.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-connector-keystore</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <shadedArtifactAttached>true</shadedArtifactAttached>
              <shadedClassifierName>all</shadedClassifierName>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <!-- Spark brings Jackson, Guava, Gson, Joda, HttpClient and the Commons libraries. -->
              <artifactSet>
                <includes>
                  <include>dev.lethe:*</include>
                  <include>com.google.crypto.tink:*</include>
                  <include>com.google.protobuf:protobuf-java</include>
                  <include>com.amazonaws:*</include>
                  <include>org.snakeyaml:*</include>
                  <include>org.xerial:sqlite-jdbc</include>
                  <include>org.postgresql:*</include>
                </includes>
              </artifactSet>
              <relocations>
                <relocation>
                  <pattern>com.google.crypto.tink</pattern>
                  <shadedPattern>dev.lethe.shaded.tink</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.protobuf</pattern>
                  <shadedPattern>dev.lethe.shaded.protobuf</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>%regex[META-INF/services/(?!dev[.]lethe[.]).*]</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>org/sqlite/native/FreeBSD/**</exclude>
                    <exclude>org/sqlite/native/Linux-*/**</exclude>
                    <exclude>org/sqlite/native/Linux/arm*/**</exclude>
                    <exclude>org/sqlite/native/Linux/ppc64/**</exclude>
                    <exclude>org/sqlite/native/Linux/riscv64/**</exclude>
                    <exclude>org/sqlite/native/Linux/x86/**</exclude>
                    <exclude>org/sqlite/native/Windows/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
