package dev.lethe.desk;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Someone who has shown who they are. Names that differ only in letter case are one person. */
record Staff(String name, Set<Role> roles, @Nullable String account) {
  boolean is(Role role) {
    return roles.contains(role);
  }

  boolean mayHold() {
    return is(Role.REQUESTER) || is(Role.APPROVER);
  }

  boolean sent(List<String> requesters) {
    return requesters.stream().anyMatch(name::equalsIgnoreCase);
  }

  boolean mayCancel(List<String> requesters) {
    return is(Role.APPROVER) || (is(Role.REQUESTER) && sent(requesters));
  }
}
