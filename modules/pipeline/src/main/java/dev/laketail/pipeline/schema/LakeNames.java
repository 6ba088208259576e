package dev.laketail.pipeline.schema;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Names that every engine reads: ASCII identifiers that differ in more than their case. */
public final class LakeNames {
  private static final int MAX_LENGTH = 128;
  private static final Pattern PORTABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,127}");

  /** laketail's own columns, those of Iceberg and Delta, and those that readers add. */
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)_(op|origin|commit_order|row_order|committed_at|ingested_at|batch|source|before"
              + "|unsent|raw|event|deleted|valid_from|valid_to|is_current|file|pos|spec_id"
              + "|partition|row_id|last_updated_sequence_number|change_type|change_ordinal"
              + "|commit_snapshot_id|commit_version|commit_timestamp|metadata"
              + "|.*_(year|month|day|hour|bucket|truncate))");

  private LakeNames() {}

  public static boolean isPortable(String name) {
    return PORTABLE.matcher(name).matches();
  }

  static List<String> forColumns(List<String> wanted, Collection<String> taken) {
    return assign(
        wanted.stream().map(name -> keeps(name) ? name : column(name)).toList(), wanted, taken);
  }

  public static List<String> forTables(List<String> wanted, Collection<String> taken) {
    return assign(wanted.stream().map(name -> portable(name, "t")).toList(), wanted, taken);
  }

  private static boolean keeps(String column) {
    return isPortable(column) && !RESERVED.matcher(column).matches();
  }

  private static String column(String name) {
    String portable = portable(name, "c");
    return keeps(portable) ? portable : portable("c" + portable, "c");
  }

  /** Names that need no change come first, so that a changed name never takes one of them. */
  private static List<String> assign(
      List<String> candidates, List<String> wanted, Collection<String> taken) {
    Set<String> used = new HashSet<>();
    taken.forEach(name -> used.add(folded(name)));
    List<Boolean> kept = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      kept.add(candidates.get(i).equals(wanted.get(i)) && used.add(folded(wanted.get(i))));
    }
    List<String> names = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      String name = candidates.get(i);
      for (int suffix = 2; !kept.get(i) && !used.add(folded(name)); suffix++) {
        name = candidates.get(i) + "_" + suffix;
      }
      names.add(name);
    }
    return names;
  }

  private static String portable(String name, String prefix) {
    if (isPortable(name)) {
      return name;
    }
    StringBuilder text = new StringBuilder();
    String plain = Normalizer.normalize(name.replace("ß", "ss"), Normalizer.Form.NFKD);
    for (int c : plain.codePoints().toArray()) {
      if (c < 128 && Character.isLetterOrDigit(c)) {
        text.append((char) c);
      } else if (Character.isLetterOrDigit(c)) {
        text.append('u').append(Integer.toHexString(c));
      } else if (Character.getType(c) != Character.NON_SPACING_MARK) {
        text.append('_');
      }
    }
    if (text.isEmpty() || Character.isDigit(text.charAt(0))) {
      text.insert(0, prefix + "_");
    }
    return text.substring(0, Math.min(text.length(), MAX_LENGTH - 8));
  }

  private static String folded(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
