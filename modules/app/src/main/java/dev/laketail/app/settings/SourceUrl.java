package dev.laketail.app.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts passwords into a database's URL, and takes them out of one that the source accepts. */
public final class SourceUrl {
  private static final Pattern USER_PASSWORD = Pattern.compile("^([^/]*//[^/:?]*):([^/]*)@");
  private static final Pattern PASSWORD_PARAMETER =
      Pattern.compile("(?i)(?<=[?&])((?:ssl)?password)=([^&]*)(&?)");
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{\\w+}");

  private SourceUrl() {}

  public static String withoutPassword(String url) {
    String rest = USER_PASSWORD.matcher(url).replaceFirst("$1@");
    return PASSWORD_PARAMETER.matcher(rest).replaceAll("").replaceFirst("[?&]$", "");
  }

  /** Returns the URL for a settings file, with a variable where each password was. */
  public static String withPasswordVariables(String url) {
    String rest =
        USER_PASSWORD
            .matcher(url)
            .replaceFirst(at -> "$1:" + variable(at.group(2), "DB_PASSWORD") + "@");
    return PASSWORD_PARAMETER
        .matcher(rest)
        .replaceAll(
            at -> {
              String name = at.group(1).equalsIgnoreCase("password") ? "DB" : "DB_SSL";
              return "$1=" + variable(at.group(2), name + "_PASSWORD") + "$3";
            });
  }

  /** Replaces variables, and escapes those that stand for a user, a password or a parameter. */
  static String expand(Setting url) {
    String template = url.template();
    int scheme = template.indexOf("://");
    int userEnd = scheme < 0 ? -1 : template.lastIndexOf('@');
    return url.text(
        (at, value) -> {
          boolean inUser = at.start() > scheme && at.start() < userEnd;
          boolean inParameter = template.startsWith("=", at.start() - 1);
          return inUser || inParameter
              ? URLEncoder.encode(value, UTF_8).replace("+", "%20")
              : value;
        });
  }

  private static String variable(String password, String name) {
    return Matcher.quoteReplacement(
        VARIABLE.matcher(password).matches() ? password : "${" + name + "}");
  }
}
