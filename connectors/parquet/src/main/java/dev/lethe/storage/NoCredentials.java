package dev.lethe.storage;

import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/**
 * Stands in on a host with no credentials of its own, since S3A wants some before it asks a signer.
 */
public final class NoCredentials implements AwsCredentialsProvider {
  @Override
  public AwsCredentials resolveCredentials() {
    return AwsBasicCredentials.create("none", "none");
  }
}
