/**
 * Where keys lie: SQLite and PostgreSQL for person keys, Vault and AWS KMS for the keys that wrap.
 */
@NullMarked
package dev.lethe.keystore;

import org.jspecify.annotations.NullMarked;
