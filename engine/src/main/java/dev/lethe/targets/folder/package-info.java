/** Erases from folders of files. */
@NullMarked
package dev.lethe.targets.folder;

import org.jspecify.annotations.NullMarked;
