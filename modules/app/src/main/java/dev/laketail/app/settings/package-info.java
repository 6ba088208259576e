/** Reads the settings file. */
@NullMarked
package dev.laketail.app.settings;

import org.jspecify.annotations.NullMarked;
