/** Topic names, clients and the suppressions topic, as all the apps use them. */
@NullMarked
package dev.lethe.topics;

import org.jspecify.annotations.NullMarked;
