package dev.lethe.storage;

import dev.lethe.catalog.VendedCredentials;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.AsyncSignRequest;
import software.amazon.awssdk.http.auth.spi.signer.AsyncSignedRequest;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;
import software.amazon.awssdk.http.auth.spi.signer.SignedRequest;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Signs a request to a bucket with the catalog's credentials for its table, if there are any. S3A
 * makes it.
 */
public final class VendedSigner implements HttpSigner<AwsCredentialsIdentity> {
  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();

  @Override
  public SignedRequest sign(SignRequest<? extends AwsCredentialsIdentity> request) {
    AwsCredentialsIdentity identity = identity(request.request(), request.identity());
    @SuppressWarnings("unchecked")
    SignRequest<AwsCredentialsIdentity> any = (SignRequest<AwsCredentialsIdentity>) request;
    return signer.sign(any.toBuilder().identity(identity).build());
  }

  @Override
  public CompletableFuture<AsyncSignedRequest> signAsync(
      AsyncSignRequest<? extends AwsCredentialsIdentity> request) {
    AwsCredentialsIdentity identity = identity(request.request(), request.identity());
    @SuppressWarnings("unchecked")
    AsyncSignRequest<AwsCredentialsIdentity> any =
        (AsyncSignRequest<AwsCredentialsIdentity>) request;
    return signer.signAsync(any.toBuilder().identity(identity).build());
  }

  /**
   * The bucket is at the start of the path, or else of the host. A listing names its folder in the
   * query.
   */
  private static AwsCredentialsIdentity identity(
      SdkHttpRequest http, AwsCredentialsIdentity otherwise) {
    Path path =
        Path.of(
                "/",
                SdkHttpUtils.urlDecode(http.encodedPath()),
                http.firstMatchingRawQueryParameter("prefix").orElse(""))
            .normalize();
    boolean onlyReads = http.method() == SdkHttpMethod.GET || http.method() == SdkHttpMethod.HEAD;
    VendedCredentials.Aws aws = vended(http.host(), path).orElse(null);
    if (aws == null || !(aws.mayWrite() || onlyReads)) {
      return otherwise;
    }
    return aws.sessionToken().isEmpty()
        ? AwsCredentialsIdentity.create(aws.accessKey(), aws.secretKey())
        : AwsSessionCredentialsIdentity.create(
            aws.accessKey(), aws.secretKey(), aws.sessionToken());
  }

  private static Optional<VendedCredentials.Aws> vended(String host, Path path) {
    for (int end = host.indexOf('.'); end >= 0; end = host.indexOf('.', end + 1)) {
      Optional<VendedCredentials.Aws> found = VendedCredentials.of(host.substring(0, end), path);
      if (found.isPresent()) {
        return found;
      }
    }
    if (path.getNameCount() == 0) {
      return Optional.empty();
    }
    Path key = Path.of("/").resolve(path.getName(0)).relativize(path);
    return VendedCredentials.of(path.getName(0).toString(), Path.of("/").resolve(key));
  }
}
