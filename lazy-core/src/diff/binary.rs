//! Which files have no lines to show.
//!
//! Git treats a file with one NUL byte as binary, so a NUL in a comment would hide a whole source
//! file from review.

use crate::base::RepoPath;

/// Like git, look only this far for a NUL.
const SNIFFED_BYTES: usize = 8000;

/// A file with a NUL still counts as text if at most one in this many bytes is not text.
const BYTES_PER_ODD_BYTE: usize = 10;

/// Files that a compiler, an interpreter or a build tool reads as text, whatever they contain.
const SOURCE_ENDINGS: &str = "bash bat c cc cjs clj cmake cmd cpp cs css cts cxx dart dockerfile env \
    erl ex exs fish gemfile go gradle groovy h hpp hs htm html ini java js json jsx kt kts lua m \
    makefile md mjs mk mm mts nix php pl pm ps1 psm1 py r rake rakefile rb rs scala sh sql svelte \
    svg swift tf toml ts tsx vbs vue xml yaml yml zig zsh";

/// Whether `bytes` have a NUL near their start, and too little text to be read as lines.
pub(super) fn looks_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    if bytes.starts_with(b"#!") || memchr::memchr(0, start).is_none() {
        return false;
    }
    let is_odd = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let mut odd = 0;
    bytes.utf8_chunks().any(|chunk| {
        odd += chunk.invalid().len() + chunk.valid().bytes().filter(is_odd).count();
        odd > bytes.len() / BYTES_PER_ODD_BYTE
    })
}

/// Whether the name of `path` is that of a source file.
pub(super) fn is_source(path: &RepoPath) -> bool {
    let ending = path.file_name().rsplit(|&byte| byte == b'.').next();
    let mut known = SOURCE_ENDINGS.split(' ');
    ending.is_some_and(|ending| known.any(|known| ending.eq_ignore_ascii_case(known.as_bytes())))
}
