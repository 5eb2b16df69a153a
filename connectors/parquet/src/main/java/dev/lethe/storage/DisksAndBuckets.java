package dev.lethe.storage;

import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.store.Stores;

/** The local disk, and buckets that speak S3. */
public final class DisksAndBuckets implements Stores {
  @Override
  public Store of(Place place) {
    return place.isLocal() ? LocalStore.INSTANCE : S3Store.of(place);
  }
}
