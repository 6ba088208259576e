package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Json;
import dev.laketail.core.ValueType;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.derive.DeriveProgress;
import org.junit.jupiter.api.Test;

/** Progress as lake format 1 stores it. A change that fails here needs a migration. */
class LakeFormatTest {
  private static final String CHECKPOINT =
      """
      {"format":1,"lakeId":"00000000000000ab","source":"postgres://app@db:5432/shop",
      "namespaces":["bronze","silver","gold"],"position":{"order":90,"token":"t"},
      "caughtUpMicros":7,"notes":{"blocked":[{"table":{"schema":"public","name":"b"},
      "problem":"No grant."}],"leftOut":["old"],"lastError":"Full."}}
      """;

  private static final String BRONZE =
      """
      {"definition":{"id":"one","source":{"name":{"schema":"public","name":"t"},
      "inDefaultSchema":true,"columns":[{"name":"id","type":{"kind":"LONG","precision":0,
      "scale":0}}],"key":["id"],"identity":["id"],"unlogged":[],"estimatedRows":5},"name":"t",
      "aliased":false,"protection":{"only":[],"exclude":[],"hash":[]},"exactCopy":false,
      "columns":[{"source":{"name":"id","type":{"kind":"LONG","precision":0,"scale":0}},
      "name":"id","hashed":false}]},"entered":{"order":30,"micros":5,"position":"p"},
      "shape":{"signature":"s","versions":[{"place":{"order":50,"rowOrder":-1},"micros":6,
      "position":"q","key":[0],"identity":[0],"edits":[{"kind":"ADD","column":1,"source":
      {"name":"a b","type":{"kind":"LIST","precision":0,"scale":0,"element":{"kind":"DECIMAL",
      "precision":9,"scale":2}}},"lakeName":"a_b","hashed":false,"automatic":false}]}],
      "link":"DETACHED","obstacle":"No grant.","interjections":2},"verdicts":{"0":"APPROVED"},
      "copy":{"pending":[],"rows":5,"order":0,"begin":40},
      "log":{"batch":3,"position":{"order":90,"token":"t"},"changes":2,"micros":7},
      "totals":{"lastBatch":3,"records":8,"rawValues":1,"largestRowBytes":20},
      "gaps":{"count":3,"repaired":1,"lastWhole":2,"lastUnexplained":2,"reason":"Purged.",
      "foundMicros":8,"objection":"Too much.","accepted":false,"repairOrder":60,"repairMicros":7,
      "repairedRows":4,"doubtOrder":55},"verified":{"micros":9,"differingRows":1,"repaired":true},
      "damage":{"order":80,"reason":"Rolled back."},"stop":{"order":70,"reason":"Twice.","rules":"r"}}
      """;

  private static final String DERIVED =
      """
      {"step":"s","rules":"r","batch":3,"order":60,"micros":7,"truncateOrder":50,"limit":69,
      "rows":4}
      """;

  @Test
  void storedProgressReadsBackWhole() {
    assertRoundTrip(CHECKPOINT, Checkpoint.class);
    assertRoundTrip(DERIVED, DeriveProgress.class);
    BronzeState bronze = assertRoundTrip(BRONZE, BronzeState.class);

    assertThat(bronze.registry().shown().get(1).column().type())
        .isEqualTo(ValueType.listOf(ValueType.decimal(9, 2)));
    assertThat(bronze.pause().order()).isEqualTo(70);
  }

  private static <T> T assertRoundTrip(String json, Class<T> type) {
    T record = Json.read(json, type);
    assertThat(Json.write(record)).isEqualTo(json.replace("\n", ""));
    return record;
  }
}
