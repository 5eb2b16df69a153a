/** Requests: how they are read, what the ledger says of them, and where their ids wait. */
@NullMarked
package dev.lethe.request;

import org.jspecify.annotations.NullMarked;
