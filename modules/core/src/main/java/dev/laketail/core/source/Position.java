package dev.laketail.core.source;

/**
 * A place in the log between two transactions.
 *
 * @param order every transaction with this order or a lower one lies before the place, and every
 *     other after it. Two orders differ by at least the bytes of log between them
 * @param token what the source needs to resume there; it is stored in the lake
 */
public record Position(long order, String token) {}
