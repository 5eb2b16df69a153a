package dev.lethe.request;

/** The points at which a test can stall or crash an eraser, in the order of the work. */
public enum Step {
  SEALED,
  ACCEPTED,
  LINKS_SEALED,
  SUPPRESSED,
  FENCED,
  REWRITE_BEGUN,
  REWRITTEN,
  VERIFIED,
  RECORDED,
  FILES_LISTED,
  FILE_REMOVED
}
