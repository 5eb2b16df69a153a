package dev.lethe.scan;

/** The kinds of personal data that a scan tells apart. Their names are published, in lower case. */
public enum Kind {
  NAME,
  EMAIL,
  PHONE,
  ADDRESS,
  BIRTH_DATE,
  COORDINATES,
  IP,
  MAC,
  CARD,
  IBAN,
  PASSPORT,
  LICENCE,
  NATIONAL_ID,
  CREDENTIAL,
  PHOTO,
  FREE_TEXT
}
