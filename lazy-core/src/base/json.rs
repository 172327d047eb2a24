//! Reading and writing JSON.

use serde::{Deserialize, Deserializer, Serialize};

/// Models write `null` for a field that they mean to leave out.
pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

pub(crate) fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("lazy's own values have only strings as keys")
}
