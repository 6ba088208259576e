package dev.laketail.app;

import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;

/**
 * All that a command gets from its process.
 *
 * @param command how the user starts laketail, for the commands that it suggests
 * @param folder the working directory
 * @param out takes results, and nothing else
 */
record Invocation(
    String command,
    Path folder,
    Map<String, String> environment,
    InputStream in,
    Writer out,
    Messages messages,
    Signals signals) {}
