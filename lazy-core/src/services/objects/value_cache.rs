//! Caching values that depend only on their key.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SingleFlight;
use crate::base::{Result, to_json};
use crate::diff::Digest;
use crate::ports::Cache;

/// Increase this whenever a cached value's content or layout changes, so that old entries are not
/// read. Values are stored with postcard, which is fast because it stores no field names.
const CACHE_VERSION: u32 = 7;

pub(crate) struct ValueCache {
    pub(crate) cache: Arc<dyn Cache>,
    pub(crate) single_flight: Arc<SingleFlight>,
}

impl ValueCache {
    /// The value of `compute`, which must depend on nothing but `key`.
    pub(super) fn get<T: Serialize + DeserializeOwned>(
        &self,
        what: &str,
        key: impl Serialize,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.get_with(
            what,
            key,
            |bytes| postcard::from_bytes(&bytes).ok(),
            compute,
        )
    }

    /// Like [`Self::get`], for a value that keeps the bytes which it is decoded from.
    pub(super) fn get_with<T: Serialize>(
        &self,
        what: &str,
        key: impl Serialize,
        decode: fn(Vec<u8>) -> Option<T>,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let key = cache_key(what, key);
        let claim = self.single_flight.claim(key);
        let kept = self.cache.get(&key);
        // Decoding a large value is slow, so release the claim and let other threads decode in
        // parallel.
        let _claim = kept.is_none().then_some(claim);
        if let Some(value) = kept.and_then(decode) {
            return Ok(value);
        }
        let value = compute()?;
        self.put(&key, &value);
        Ok(value)
    }

    /// The value, if it is there now. This does not wait for a thread that is computing it.
    pub(crate) fn known<T: DeserializeOwned>(&self, what: &str, key: impl Serialize) -> Option<T> {
        postcard::from_bytes(&self.cache.get(&cache_key(what, key))?).ok()
    }

    fn put(&self, key: &Digest, value: &impl Serialize) {
        let bytes = postcard::to_allocvec(value).expect("a cached value knows its length");
        self.cache.put(key, &bytes);
    }

    pub(super) fn replace(&self, what: &str, key: impl Serialize, value: &impl Serialize) {
        self.put(&cache_key(what, key), value);
    }
}

fn cache_key(what: &str, key: impl Serialize) -> Digest {
    Digest::of(&to_json(&(
        CACHE_VERSION,
        env!("CARGO_PKG_VERSION"),
        what,
        key,
    )))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::FakeCache;

    #[test]
    fn a_value_is_computed_again_only_if_its_entry_is_damaged() {
        let cache = Arc::new(FakeCache::default());
        let values = ValueCache {
            cache: cache.clone(),
            single_flight: Arc::default(),
        };
        let get = |what, key, value: &str| values.get(what, key, || Ok(value.to_owned())).unwrap();
        assert_eq!(
            [get("a", 1, "first"), get("a", 1, "second")],
            ["first", "first"]
        );
        assert_eq!([get("a", 2, "key"), get("b", 1, "kind")], ["key", "kind"]);
        cache
            .0
            .lock()
            .unwrap()
            .values_mut()
            .for_each(|bytes| bytes.truncate(2));
        assert_eq!(get("a", 1, "third"), "third");
    }
}
