package dev.lethe.desk;

import java.io.IOException;
import java.util.List;

/**
 * One thing that the desk serves. Nothing is served but through a route, and so through the {@link
 * Gate}.
 */
public record Route(String method, String path, Access access, Action action) {
  /** Who may call a route. */
  public enum Access {
    ANYONE(),
    STAFF(Role.VIEWER, Role.REQUESTER, Role.APPROVER),
    REQUESTER(Role.REQUESTER),
    APPROVER(Role.APPROVER),
    REQUESTER_OR_APPROVER(Role.REQUESTER, Role.APPROVER);

    @SuppressWarnings("ImmutableEnumChecker")
    final List<Role> roles;

    Access(Role... roles) {
      this.roles = List.of(roles);
    }
  }

  /** What a route does. */
  interface Action {
    void answer(Call call) throws IOException;
  }

  static Route get(String path, Access access, Action action) {
    return new Route("GET", path, access, action);
  }

  static Route post(String path, Access access, Action action) {
    return new Route("POST", path, access, action);
  }
}
