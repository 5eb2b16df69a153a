/** Which columns lie under whose keys. */
@NullMarked
package dev.lethe.personkeys;

import org.jspecify.annotations.NullMarked;
