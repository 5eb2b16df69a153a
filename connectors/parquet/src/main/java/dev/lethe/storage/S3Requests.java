package dev.lethe.storage;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.S3AEncryptionMethods;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.S3AUtils;
import org.apache.hadoop.fs.s3a.api.RequestFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.StorageClass;

/**
 * S3A's client for a bucket, and requests as S3A itself would make them: with its options for
 * encryption, the ACL and the storage class.
 */
record S3Requests(S3Client client, RequestFactory factory) {
  private static final Set<StorageClass> UNUSABLE =
      Set.of(StorageClass.GLACIER, StorageClass.DEEP_ARCHIVE, StorageClass.UNKNOWN_TO_SDK_VERSION);

  static S3Requests open(Place place) {
    String bucket = requireNonNull(place.bucket());
    Configuration settings = HadoopSettings.configuration(place);
    try {
      requireHonoured(bucket, S3AUtils.propagateBucketOptions(settings, bucket));
      S3AFileSystem s3a = (S3AFileSystem) new Path(place.toString()).getFileSystem(settings);
      return new S3Requests(
          s3a.getS3AInternals().getAmazonS3Client("conditional puts and object versions"),
          s3a.getS3AInternals().getStore().getRequestFactory());
    } catch (IOException | IllegalArgumentException | SdkException failure) {
      throw new Refusal(
          "The bucket " + bucket + " cannot be opened. Check the 's3' settings", failure);
    }
  }

  private static void requireHonoured(String bucket, Configuration settings) throws IOException {
    S3AEncryptionMethods encryption = S3AUtils.getEncryptionAlgorithm(bucket, settings);
    if (encryption != S3AEncryptionMethods.NONE && !encryption.isServerSide()) {
      throw new Refusal(
          "The bucket "
              + bucket
              + " is set to client-side encryption, which Lethe's conditional puts cannot use. Set"
              + " s3.encryption.algorithm to AES256, SSE-KMS, DSSE-KMS or SSE-C.");
    }
    String storage = settings.getTrimmed(Constants.STORAGE_CLASS, "").toUpperCase(Locale.ROOT);
    if (!storage.isEmpty() && UNUSABLE.contains(StorageClass.fromValue(storage))) {
      throw new Refusal(
          "The storage class for the bucket "
              + bucket
              + " is unknown, or one whose objects cannot be read at once. Mend"
              + " s3.create.storage.class, or remove it.");
    }
  }

  PutObjectRequest.Builder put(String key) {
    return factory.newPutObjectRequestBuilder(key, null, -1, false);
  }

  HeadObjectResponse head(String key) {
    HeadObjectRequest.Builder request = factory.newHeadObjectRequestBuilder(key);
    try {
      return client.headObject(request.build());
    } catch (S3Exception refused) {
      requireNeedlessKey(refused);
      return client.headObject(
          request.sseCustomerAlgorithm(null).sseCustomerKey(null).sseCustomerKeyMD5(null).build());
    }
  }

  <T> T get(String key, Function<GetObjectRequest, T> send) {
    GetObjectRequest.Builder request = factory.newGetObjectRequestBuilder(key);
    try {
      return send.apply(request.build());
    } catch (S3Exception refused) {
      requireNeedlessKey(refused);
      return send.apply(
          request.sseCustomerAlgorithm(null).sseCustomerKey(null).sseCustomerKeyMD5(null).build());
    }
  }

  // S3 refuses a customer's key for an object that was stored without one, as another program's is.
  private void requireNeedlessKey(S3Exception refused) {
    if (refused.statusCode() != 400
        || factory.getServerSideEncryptionAlgorithm() != S3AEncryptionMethods.SSE_C) {
      throw refused;
    }
  }
}
