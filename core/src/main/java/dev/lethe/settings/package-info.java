/** The model of lethe.yaml. */
@NullMarked
package dev.lethe.settings;

import org.jspecify.annotations.NullMarked;
