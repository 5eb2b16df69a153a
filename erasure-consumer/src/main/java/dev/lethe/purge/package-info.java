/** Takes a request from applied to purged and complete: old files, logs and topics. */
@NullMarked
package dev.lethe.purge;

import org.jspecify.annotations.NullMarked;
