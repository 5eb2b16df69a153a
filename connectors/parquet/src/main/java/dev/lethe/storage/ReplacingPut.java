package dev.lethe.storage;

import static java.util.stream.Collectors.joining;

import dev.lethe.fault.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.fs.s3a.S3AEncryptionMethods;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.GetObjectAclResponse;
import software.amazon.awssdk.services.s3.model.Grant;
import software.amazon.awssdk.services.s3.model.Grantee;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.Permission;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.Tagging;

/**
 * The put that replaces another program's object. What the object has of its own stays, so that its
 * readers can read the new one. For the rest, the settings apply.
 */
record ReplacingPut(S3Requests requests, String bucket, String key, HeadObjectResponse old) {
  PutObjectRequest.Builder request() {
    PutObjectRequest.Builder put =
        requests
            .put(key)
            .contentType(old.contentType())
            .contentEncoding(old.contentEncoding())
            .contentDisposition(old.contentDisposition())
            .contentLanguage(old.contentLanguage())
            .cacheControl(old.cacheControl());
    if (old.storageClassAsString() != null && !old.storageClassAsString().equals("STANDARD")) {
      put.storageClass(old.storageClassAsString());
    }
    keepEncryption(put);
    ifTheStoreHas(
            "s3:GetObjectTagging",
            () -> requests.client().getObjectTagging(get -> get.bucket(bucket).key(key)).tagSet())
        .filter(tags -> !tags.isEmpty())
        .ifPresent(tags -> put.tagging(Tagging.builder().tagSet(tags).build()));
    ifTheStoreHas(
            "s3:GetObjectAcl",
            () -> requests.client().getObjectAcl(get -> get.bucket(bucket).key(key)))
        .filter(ReplacingPut::grantsToOthers)
        .ifPresent(acl -> keepGrants(put, acl.grants()));
    return put;
  }

  private void keepEncryption(PutObjectRequest.Builder put) {
    S3AEncryptionMethods ours = requests.factory().getServerSideEncryptionAlgorithm();
    boolean underKms = String.valueOf(old.serverSideEncryptionAsString()).startsWith("aws:kms");
    if (old.sseCustomerAlgorithm() == null
        && (underKms || ours == S3AEncryptionMethods.NONE || ours == S3AEncryptionMethods.SSE_C)) {
      put.sseCustomerAlgorithm(null)
          .sseCustomerKey(null)
          .sseCustomerKeyMD5(null)
          .serverSideEncryption(old.serverSideEncryptionAsString())
          .ssekmsKeyId(old.ssekmsKeyId())
          .bucketKeyEnabled(old.bucketKeyEnabled());
    }
  }

  // A bucket whose ACLs are off reports the owner alone, and refuses a put that has grants.
  private static boolean grantsToOthers(GetObjectAclResponse acl) {
    String owner = acl.owner() == null ? null : acl.owner().id();
    return acl.grants().stream()
        .map(Grant::grantee)
        .anyMatch(to -> name(to).isPresent() && (to.id() == null || !to.id().equals(owner)));
  }

  private static void keepGrants(PutObjectRequest.Builder put, List<Grant> grants) {
    put.acl((String) null)
        .grantFullControl(grantees(grants, Permission.FULL_CONTROL))
        .grantRead(grantees(grants, Permission.READ))
        .grantReadACP(grantees(grants, Permission.READ_ACP))
        .grantWriteACP(grantees(grants, Permission.WRITE_ACP));
  }

  private static @Nullable String grantees(List<Grant> grants, Permission permission) {
    String names =
        grants.stream()
            .filter(grant -> grant.permission() == permission)
            .flatMap(grant -> name(grant.grantee()).stream())
            .collect(joining(", "));
    return names.isEmpty() ? null : names;
  }

  private static Optional<String> name(Grantee grantee) {
    return named("id", grantee.id())
        .or(() -> named("uri", grantee.uri()))
        .or(() -> named("emailAddress", grantee.emailAddress()));
  }

  private static Optional<String> named(String kind, @Nullable String value) {
    return value == null || value.isEmpty()
        ? Optional.empty()
        : Optional.of(kind + "=\"" + value + "\"");
  }

  private <T> Optional<T> ifTheStoreHas(String permission, Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (S3Exception refused) {
      if (refused.statusCode() == 403) {
        throw new Refusal(
            "A rewrite would lose the object's tags or ACL, since the bucket "
                + bucket
                + " does not show them. Grant "
                + permission
                + ".");
      }
      if (refused.statusCode() != 501) {
        throw refused;
      }
      return Optional.empty();
    }
  }
}
