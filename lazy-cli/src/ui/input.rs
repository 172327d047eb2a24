//! Reading a file that a person names.

use std::fs::File;
use std::io::{self, Read};

use camino::Utf8Path;

use crate::ui::failure::{Failure, Outcome};

/// The bytes of `path`, or of stdin for `-`. `None` if there are more than `limit`, which is found
/// without reading the rest.
pub fn read_up_to(path: &Utf8Path, limit: u64) -> Outcome<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let read = match path.as_str() {
        "-" => io::stdin().take(limit + 1).read_to_end(&mut bytes),
        _ => File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)),
    };
    let length = read.map_err(|error| Failure::file("read", path, &error))?;
    Ok((length as u64 <= limit).then_some(bytes))
}
