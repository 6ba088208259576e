<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.laketail</groupId>
    <artifactId>laketail</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>laketail-bench</artifactId>
  <packaging>pom</packaging>
  <description>laketail and its peers, side by side.</description>

  <modules>
    <module>harness</module>
  </modules>

  <profiles>
    <!-- Only ./benchmark turns this on, so no other build downloads Flink or Debezium. -->
    <profile>
      <id>benchmark</id>
      <modules>
        <module>flink</module>
        <module>debezium</module>
      </modules>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <outputFile>${project.build.directory}/classpath</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Checks the peers' sources from here, as most builds leave their modules out. -->
    <profile>
      <id>lint-peers</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <configuration>
              <java>
                <includes combine.children="append">
                  <include>flink/src/**/*.java</include>
                  <include>debezium/src/**/*.java</include>
                </includes>
              </java>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-checkstyle-plugin</artifactId>
            <configuration>
              <sourceDirectories>
                <directory>${project.build.sourceDirectory}</directory>
                <directory>${project.basedir}/flink/src/main/java</directory>
                <directory>${project.basedir}/debezium/src/main/java</directory>
              </sourceDirectories>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
