package dev.lethe.desk;

import static java.util.stream.Collectors.joining;

import dev.lethe.text.Words;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Someone who has shown who they are. Names that differ only in letter case are one person. */
record Staff(String name, Set<Role> roles, @Nullable String account) {
  boolean is(Role role) {
    return roles.contains(role);
  }

  boolean may(Route.Access access) {
    return access.roles.stream().anyMatch(this::is);
  }

  String roleNames() {
    return roles.stream().sorted().map(Words::of).collect(joining(", "));
  }

  boolean sent(List<String> requesters) {
    return requesters.stream().anyMatch(name::equalsIgnoreCase);
  }

  boolean mayCancel(List<String> requesters) {
    return is(Role.APPROVER) || (is(Role.REQUESTER) && sent(requesters));
  }
}
