/** Works out the changes to contracts and settings that would erase a request's findings. */
@NullMarked
package dev.lethe.adopt;

import org.jspecify.annotations.NullMarked;
