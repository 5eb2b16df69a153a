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

  <artifactId>lethe-client</artifactId>
  <description>The Java API for programs that have Lethe's settings. It has no Spark.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-schemas</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-connector-delta</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-connector-files</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-connector-kafka</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-connector-keystore</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-testkit</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>module-arrows</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <excludes>
                    <exclude>org.apache.spark</exclude>
                  </excludes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
