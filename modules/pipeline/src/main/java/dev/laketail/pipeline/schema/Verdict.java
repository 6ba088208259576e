package dev.laketail.pipeline.schema;

/** Whether a schema change has reached silver and history. */
public enum Verdict {
  WAITING,
  APPROVED,
  REJECTED
}
