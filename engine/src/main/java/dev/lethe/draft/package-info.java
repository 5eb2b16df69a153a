/** Works out subjects and links from a scan, and writes contracts and settings. */
@NullMarked
package dev.lethe.draft;

import org.jspecify.annotations.NullMarked;
