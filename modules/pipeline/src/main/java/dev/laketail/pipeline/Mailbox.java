package dev.laketail.pipeline;

import dev.laketail.core.Json;
import dev.laketail.core.ValueType;
import dev.laketail.lake.Lake;
import dev.laketail.pipeline.schema.SchemaBuilder;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/**
 * Carries commands to a running pipeline and its answers back, in the properties of a table without
 * rows. So they need no open port.
 */
final class Mailbox {
  private static final TableIdentifier NAME =
      TableIdentifier.of(CheckpointTable.NAMESPACE, "requests");
  private static final String REQUEST = "laketail.request.";
  private static final String ANSWER = "laketail.answer.";

  private final Lake lake;

  Mailbox(Lake lake) {
    this.lake = lake;
  }

  void post(String id, Request request) {
    repeating(() -> postOnce(id, request));
  }

  private void postOnce(String id, Request request) {
    try {
      lake.catalog()
          .buildTable(NAME, new SchemaBuilder().add("unused", ValueType.INT).build())
          .withProperty(TableProperties.COMMIT_NUM_RETRIES, "20")
          .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
          .withProperty(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "10")
          .withProperty(REQUEST + id, Json.write(request))
          .create();
    } catch (AlreadyExistsException e) {
      table().updateProperties().set(REQUEST + id, Json.write(request)).commit();
    }
  }

  /** Returns the requests by their ids, also those that are answered. */
  Map<String, Request> requests() {
    Map<String, Request> requests = new HashMap<>();
    properties()
        .forEach(
            (name, json) -> {
              if (name.startsWith(REQUEST)) {
                requests.put(name.substring(REQUEST.length()), Json.read(json, Request.class));
              }
            });
    return requests;
  }

  void answer(String id, Answer answer) {
    repeating(() -> table().updateProperties().set(ANSWER + id, Json.write(answer)).commit());
  }

  @Nullable Answer answerTo(String id) {
    String json = properties().get(ANSWER + id);
    return json == null ? null : Json.read(json, Answer.class);
  }

  void remove(Collection<String> ids) {
    if (!ids.isEmpty()) {
      repeating(
          () -> {
            UpdateProperties update = table().updateProperties();
            ids.forEach(id -> update.remove(REQUEST + id).remove(ANSWER + id));
            update.commit();
          });
    }
  }

  /** No change here does harm twice, so one of unknown outcome need not end a run. */
  private static void repeating(Runnable change) {
    Tasks.foreach(change)
        .retry(3)
        .onlyRetryOn(CommitStateUnknownException.class)
        .run(Runnable::run);
  }

  private Map<String, String> properties() {
    try {
      return table().properties();
    } catch (NoSuchTableException e) {
      return Map.of();
    }
  }

  private Table table() {
    return lake.catalog().loadTable(NAME);
  }
}
