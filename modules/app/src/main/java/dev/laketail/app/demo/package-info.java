/** The demo's database and folder. */
@NullMarked
package dev.laketail.app.demo;

import org.jspecify.annotations.NullMarked;
