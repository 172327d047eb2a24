use std::collections::HashMap;
use std::sync::Mutex;

use crate::diff::Digest;
use crate::ports::Cache;

#[derive(Default)]
pub struct FakeCache(pub Mutex<HashMap<Digest, Vec<u8>>>);

impl Cache for FakeCache {
    fn get(&self, key: &Digest) -> Option<Vec<u8>> {
        self.0.lock().unwrap().get(key).cloned()
    }

    fn put(&self, key: &Digest, bytes: &[u8]) {
        self.0.lock().unwrap().insert(*key, bytes.into());
    }
}
