package dev.lethe.reload;

import dev.lethe.subject.Deployment;

/** An app that can change to other contracts and settings while it runs. */
public interface Reloadable {
  /** Throws whatever the app's start would, and changes nothing. */
  void check(Deployment next);

  /** Returns once nothing more is done under the older deployment. */
  void takeUp(Deployment next);
}
