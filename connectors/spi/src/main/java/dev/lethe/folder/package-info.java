/** Folders of files that hold records, whatever their format. */
@NullMarked
package dev.lethe.folder;

import org.jspecify.annotations.NullMarked;
