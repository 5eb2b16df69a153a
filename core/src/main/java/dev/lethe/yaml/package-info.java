/** YAML that remembers the line of every value. */
@NullMarked
package dev.lethe.yaml;

import org.jspecify.annotations.NullMarked;
