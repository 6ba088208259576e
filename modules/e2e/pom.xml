<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.laketail</groupId>
    <artifactId>laketail</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>laketail-e2e</artifactId>
  <description>The whole product against real servers, read back by independent engines.</description>

  <dependencies>
    <dependency>
      <groupId>dev.laketail</groupId>
      <artifactId>laketail-app</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.laketail</groupId>
      <artifactId>laketail-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <!-- Each run logs its warnings; they are kept in target/surefire-reports. -->
    <maven.test.redirectTestOutputToFile>true</maven.test.redirectTestOutputToFile>
    <excludedGroups>heavy</excludedGroups>
    <!-- These tests wait for servers about as much as they compute. -->
    <forkCount>2</forkCount>
  </properties>

  <profiles>
    <!-- Tests that take many minutes or gigabytes run only when -Dgroups=heavy asks for them. -->
    <profile>
      <id>heavy</id>
      <activation>
        <property>
          <name>groups</name>
          <value>heavy</value>
        </property>
      </activation>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>
  </profiles>
</project>
