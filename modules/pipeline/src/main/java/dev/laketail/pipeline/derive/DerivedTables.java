package dev.laketail.pipeline.derive;

import dev.laketail.core.Json;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.ForeignChangeException;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeTable;
import dev.laketail.lake.LakeTable.Expect;
import dev.laketail.lake.LiveFile;
import dev.laketail.lake.TableFiles;
import dev.laketail.pipeline.support.RunControl;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** A table's silver and history in the lake, and the order of commits that a crash cannot split. */
public final class DerivedTables {
  private final DeriveRules rules;
  private final Workshop workshop;
  private final String name;
  private final Path cacheFolder;
  private final LakeTable silver;
  private final @Nullable LakeTable history;

  /** New and empty forms of both tables. */
  record Drafts(LakeTable.Draft silver, LakeTable.@Nullable Draft history) {}

  DerivedTables(String name, DeriveRules rules, Workshop workshop) {
    this(
        name,
        rules,
        workshop,
        workshop.lake().table(workshop.lake().settings().silver(), name),
        null);
  }

  private DerivedTables(
      String name,
      DeriveRules rules,
      Workshop workshop,
      LakeTable silver,
      @Nullable LakeTable history) {
    Lake lake = workshop.lake();
    this.name = name;
    this.rules = rules;
    this.workshop = workshop;
    this.cacheFolder = workshop.cacheFolder(name);
    this.silver = silver;
    this.history =
        !rules.history()
            ? null
            : history != null ? history : lake.table(lake.settings().gold(), historyName(name));
  }

  DerivedTables with(DeriveRules next) {
    return new DerivedTables(name, next, workshop, silver, history);
  }

  /** Makes the changes of schema that leave the files as they are. */
  void adoptSchemas() {
    silver.adopt(rules.silverSchema(), Expect.UNTOUCHED);
    if (history != null) {
      history.adopt(rules.historySchema(), Expect.UNTOUCHED);
    }
  }

  boolean areUntouched() {
    try {
      silver.require(Expect.UNTOUCHED);
      if (history != null) {
        history.require(Expect.UNTOUCHED);
      }
      return true;
    } catch (ForeignChangeException e) {
      return false;
    }
  }

  SilverRows silver(DeriveProgress progress) {
    List<LiveFile> files = silver.liveFiles();
    return new SilverRows(rules, progress, silver.files(), files);
  }

  /** Returns silver if another program has changed its rows, and they can still be read. */
  @Nullable SilverRows silverIfTampered() {
    DeriveProgress progress = progress();
    try {
      return progress != null
              && progress.rules().equals(rules.fingerprint())
              && !silver.meets(Expect.SAME_ROWS)
          ? silver(progress)
          : null;
    } catch (ForeignChangeException e) {
      return null;
    }
  }

  public static String historyName(String name) {
    return name + "_history";
  }

  RunControl control() {
    return workshop.control();
  }

  DeriveRules rules() {
    return rules;
  }

  @Nullable DeriveProgress progress() {
    return DeriveProgress.of(silver);
  }

  /**
   * Opens the cache that matches the lake, and completes a step that reached only silver. Returns
   * null if there is none.
   */
  @Nullable TableCache recover(long limit) {
    DeriveProgress progress = progress();
    CacheStamp stamp = CacheStamp.read(cacheFolder);
    if (progress == null
        || stamp == null
        || !isCurrent(progress, limit)
        || !silver.meets(Expect.UNTOUCHED)
        || (history != null && !catchUp(history, progress, stamp))) {
      return null;
    }
    return TableCache.open(cacheFolder, stamp, progress.step());
  }

  /**
   * Fills a new cache from the tables, which other engines may have compacted. Returns null if they
   * must be built from bronze.
   */
  @Nullable TableCache reload(long limit) {
    DeriveProgress progress = progress();
    if (progress == null
        || !isCurrent(progress, limit)
        || (history != null && !progress.equals(DeriveProgress.of(history)))) {
      return null;
    }
    List<LiveFile> inHistory = history == null ? List.of() : history.locateRows(Expect.SAME_ROWS);
    List<LiveFile> inSilver = silver.locateRows(Expect.SAME_ROWS);
    adoptSchemas();
    TableCache cache = newCache(rules.keying(), progress.rows());
    try {
      CacheLoader loader = new CacheLoader(rules, cache, progress.order());
      if (history != null) {
        loader.loadHistory(scan(history, inHistory, cache));
      }
      if (loader.loadSilver(scan(silver, inSilver, cache)) != progress.rows()) {
        cache.destroy();
        return null;
      }
      // A step of its own, so that no older cache is taken to know where the rows are now.
      Layers.Files none = new Layers.Files(FileSet.NONE, FileSet.NONE);
      commit(cache, new Step.Result(none, progress.asNewStep(), 0));
      return cache;
    } catch (RuntimeException | Error e) {
      cache.close();
      throw e;
    }
  }

  @Nullable LayerScan scanHistory(TableCache cache) {
    return history == null ? null : scan(history, history.locateRows(Expect.UNTOUCHED), cache);
  }

  TableCache newCache(Keying keying, long expectedRows) {
    return TableCache.create(cacheFolder, workshop.shardCount(keying, expectedRows), expectedRows);
  }

  Drafts drafts() {
    return new Drafts(
        silver.draft(rules.silverSchema(), rules.partitionSpec(rules.silverSchema())),
        history == null
            ? null
            : history.draft(rules.historySchema(), rules.partitionSpec(rules.historySchema())));
  }

  Step firstStep(TableCache cache, List<Keying> keyings, Drafts drafts) {
    DeriveProgress nothing = new DeriveProgress("", "", 0, 0, 0, 0, 0, 0);
    LakeTable.Draft ofHistory = drafts.history();
    Layers layers =
        new Layers(
            rules,
            drafts.silver().files(),
            ofHistory == null ? null : ofHistory.files(),
            cache.fileNumbers(),
            workshop);
    return new Step(rules, keyings, workshop, cache, nothing, layers);
  }

  Step nextStep(TableCache cache, DeriveProgress from) {
    Layers layers =
        new Layers(
            rules,
            silver.files(),
            history == null ? null : history.files(),
            cache.fileNumbers(),
            workshop);
    return new Step(rules, List.of(rules.keying()), workshop, cache, from, layers);
  }

  /** Replaces both tables. After a crash between the two, they are built again. */
  void publish(TableCache cache, Drafts drafts, Step.Result result) {
    String progress = Json.write(result.progress());
    cache.prepare(result.progress().step(), List.of());
    silver.publish(drafts.silver(), result.files().silver(), progress);
    if (history != null && drafts.history() != null) {
      history.publish(drafts.history(), result.files().history(), progress);
    }
    cache.settle(result.progress().step(), workshop.budget());
  }

  void commit(TableCache cache, Step.Result result) {
    String progress = Json.write(result.progress());
    FileSet ofHistory = result.files().history();
    cache.prepare(
        result.progress().step(), history == null ? List.of() : toJson(history.files(), ofHistory));
    if (history != null) {
      history.require(Expect.UNTOUCHED); // Found only after silver's commit, it costs a rebuild.
    }
    silver.commit(result.files().silver(), progress, Expect.UNTOUCHED);
    if (history != null) {
      history.commit(ofHistory, progress, Expect.UNTOUCHED);
    }
    cache.settle(result.progress().step(), workshop.budget());
  }

  private LayerScan scan(LakeTable table, List<LiveFile> files, TableCache cache) {
    return new LayerScan(table.files(), files, cache.fileNumbers(), workshop.control());
  }

  private boolean isCurrent(DeriveProgress progress, long limit) {
    return progress.rules().equals(rules.fingerprint()) && progress.limit() >= limit;
  }

  private static boolean catchUp(LakeTable history, DeriveProgress silver, CacheStamp stamp) {
    DeriveProgress progress = DeriveProgress.of(history);
    if (progress == null || !history.meets(Expect.UNTOUCHED)) {
      return false;
    }
    if (progress.step().equals(silver.step())) {
      return true;
    }
    if (stamp.settled() == null
        || stamp.next() == null
        || !stamp.settled().step().equals(progress.step())
        || !stamp.next().step().equals(silver.step())) {
      return false;
    }
    history.commit(
        fromJson(history.files(), stamp.historyFiles()), Json.write(silver), Expect.UNTOUCHED);
    return true;
  }

  private static List<String> toJson(TableFiles table, FileSet files) {
    return Stream.<ContentFile<?>>concat(files.data().stream(), files.deletes().stream())
        .map(table::toJson)
        .toList();
  }

  private static FileSet fromJson(TableFiles table, List<String> json) {
    List<? extends ContentFile<?>> files = json.stream().map(table::fromJson).toList();
    return new FileSet(
        files.stream().filter(DataFile.class::isInstance).map(DataFile.class::cast).toList(),
        files.stream().filter(DeleteFile.class::isInstance).map(DeleteFile.class::cast).toList());
  }
}
