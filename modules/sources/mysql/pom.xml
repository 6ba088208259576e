<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.laketail</groupId>
    <artifactId>laketail</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>laketail-mysql</artifactId>
  <description>The MySQL and MariaDB source.</description>

  <dependencies>
    <dependency>
      <groupId>dev.laketail</groupId>
      <artifactId>laketail-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>mysql-binlog-connector-java</artifactId>
      <version>0.42.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>${slf4j.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.laketail</groupId>
      <artifactId>laketail-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <!-- The heap in which a value of 100 MB has to pass. -->
    <argLine>-Xmx512m</argLine>
  </properties>
</project>
