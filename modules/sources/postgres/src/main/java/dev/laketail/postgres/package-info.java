/** Follows PostgreSQL through logical replication with pgoutput, and copies it with COPY. */
@NullMarked
package dev.laketail.postgres;

import org.jspecify.annotations.NullMarked;
