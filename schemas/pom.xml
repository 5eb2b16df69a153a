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

  <artifactId>lethe-schemas</artifactId>
  <description>Requests and evidence: the jar that producers and consumers take.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/avro</directory>
        <targetPath>dev/lethe/schemas</targetPath>
      </resource>
    </resources>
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
                    <exclude>dev.lethe</exclude>
                    <exclude>org.apache.kafka</exclude>
                    <exclude>org.apache.hadoop</exclude>
                    <exclude>org.apache.spark</exclude>
                    <exclude>io.delta</exclude>
                  </excludes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.apache.avro</groupId>
        <artifactId>avro-maven-plugin</artifactId>
        <version>${avro.version}</version>
        <configuration>
          <stringType>String</stringType>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>schema</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Avro generates one constructor with all fields, and released programs call the one without the newer fields. -->
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>released-constructor</id>
            <phase>process-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <replaceregexp file="${project.build.directory}/generated-sources/avro/dev/lethe/schemas/ErasureRequest.java"
                               match="public ErasureRequest\(\) \{\}(?! /\*)" encoding="UTF-8"
                               replace="\0 /** The constructor of the first release. */ public ErasureRequest(String request_id, String subject_type, java.util.List&lt;String&gt; subject_ids, Boolean dry_run, String confirm, String case_ref, String plan_id, Boolean allow_bulk, java.time.Instant requested_at, String requested_by) { this(request_id, subject_type, subject_ids, dry_run, confirm, case_ref, plan_id, allow_bulk, requested_at, requested_by, null); }"/>
                <replaceregexp file="${project.build.directory}/generated-sources/avro/dev/lethe/schemas/ErasureEvidence.java"
                               match="public ErasureEvidence\(\) \{\}(?! /\*)" encoding="UTF-8"
                               replace="\0 /** The constructor of the first release. */ public ErasureEvidence(String event_id, String request_id, String case_ref, String table, String status, String strategy, Long rows_matched, Long rows_changed, Long rows_remaining, Long version_before, Long version_after, String contract_version, String subject_type, Integer subject_count, String subjects_digest, java.time.Instant occurred_at, java.time.Instant due_at, String reason, java.util.List&lt;String&gt; notes, java.util.List&lt;NotCovered&gt; not_covered, String signed, String signature) { this(event_id, request_id, case_ref, table, status, strategy, rows_matched, rows_changed, rows_remaining, version_before, version_after, contract_version, subject_type, subject_count, subjects_digest, occurred_at, due_at, reason, notes, not_covered, signed, signature, null, null); }"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
