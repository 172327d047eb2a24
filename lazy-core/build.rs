//! Writes every emoji to a text file, one on each line, for `base/text/escape.rs`.
//!
//! The `emojis` crate is not linked in. Its tables hold thousands of pointers, which the loader would
//! have to relocate each time that a command starts.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_macros,
    reason = "this runs in the build, and is no part of the core"
)]

use std::path::Path;
use std::{env, fs, io};

const SELECTOR: char = '\u{fe0f}';

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let tones = |emoji| emojis::Emoji::skin_tones(emoji).into_iter().flatten();
    let all = emojis::iter().chain(emojis::iter().flat_map(tones));
    let mut listed = Vec::from_iter(all.flat_map(|emoji| spellings(emoji.as_str())));
    listed.retain(|spelling| emojis::get(spelling).is_some());
    let dir = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&dir).join("emoji.txt"), listed.join("\n"))
}

/// `emoji` with and without each of its variation selectors.
fn spellings(emoji: &str) -> Vec<String> {
    let Some((before, after)) = emoji.split_once(SELECTOR) else {
        return vec![emoji.into()];
    };
    let both = |rest| {
        [
            format!("{before}{SELECTOR}{rest}"),
            format!("{before}{rest}"),
        ]
    };
    spellings(after).into_iter().flat_map(both).collect()
}
