/** Lists, creates and deletes files, on a disk or in a bucket. */
@NullMarked
package dev.lethe.storage;

import org.jspecify.annotations.NullMarked;
