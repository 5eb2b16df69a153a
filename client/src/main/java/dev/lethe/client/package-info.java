/** What a program that has Lethe's settings can do: all that the commands do. */
@NullMarked
package dev.lethe.client;

import org.jspecify.annotations.NullMarked;
