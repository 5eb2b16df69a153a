/** Which columns lie under whose keys. */
@NullMarked
package dev.lethe.personkeys.internal;

import org.jspecify.annotations.NullMarked;
