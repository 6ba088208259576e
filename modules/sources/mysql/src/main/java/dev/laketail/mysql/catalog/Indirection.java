package dev.laketail.mysql.catalog;

import dev.laketail.core.TableName;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;

/** Tells whether a statement that writes to one table can have written to others. */
public final class Indirection {
  private Indirection() {}

  /** True unless it is a table, and this user can see that no trigger or function could have. */
  public static boolean isPossible(Session session, TableName table) {
    String sql =
        """
        SELECT EXISTS (SELECT 1 FROM information_schema.tables
                       WHERE table_schema = %1$s AND table_name = %2$s AND table_type <> 'VIEW')
           AND NOT EXISTS (SELECT 1 FROM information_schema.triggers
                           WHERE event_object_schema = %1$s AND event_object_table = %2$s)
           AND NOT EXISTS (SELECT 1 FROM information_schema.routines
                           WHERE routine_schema = %1$s AND routine_type = 'FUNCTION')
           AND (SELECT COUNT(DISTINCT privilege_type) = 2 FROM (
                  SELECT grantee, privilege_type FROM information_schema.user_privileges UNION
                  SELECT grantee, privilege_type FROM information_schema.schema_privileges
                  WHERE %1$s LIKE table_schema) granted
                WHERE privilege_type IN ('TRIGGER', 'EXECUTE')
                  AND REPLACE(grantee, '''', '') = CURRENT_USER())
        """;
    return session
            .query(sql.formatted(Sql.literal(table.schema()), Sql.literal(table.name())))
            .get(0)
            .number(0)
        == 0;
  }
}
