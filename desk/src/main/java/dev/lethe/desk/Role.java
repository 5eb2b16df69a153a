package dev.lethe.desk;

/** What a member of staff may do. Each of them may also view. */
public enum Role {
  VIEWER,
  REQUESTER,
  APPROVER
}
