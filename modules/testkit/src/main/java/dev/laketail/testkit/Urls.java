package dev.laketail.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

final class Urls {
  private Urls() {}

  static String of(String scheme, String user, String password, String address) {
    return scheme + "://" + encode(user) + ":" + encode(password) + "@" + address;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
