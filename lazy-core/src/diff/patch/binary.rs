//! Git's binary patch: each side whole, deflated, in lines of base 85.

use miniz_oxide::deflate::compress_to_vec_zlib;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// A line starts with the letter at the index of its length in bytes, minus one.
const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The fastest, since most binary formats are compressed already.
const LEVEL: u8 = 1;

/// The old side follows the new, for `git apply --reverse`.
pub(super) fn write(out: &mut Vec<u8>, old: &[u8], new: &[u8]) {
    out.extend_from_slice(b"GIT binary patch\n");
    for side in [new, old] {
        out.extend_from_slice(format!("literal {}\n", side.len()).as_bytes());
        for line in compress_to_vec_zlib(side, LEVEL).chunks(LENGTHS.len()) {
            out.push(LENGTHS[line.len() - 1]);
            for group in line.chunks(4) {
                let padded = std::array::from_fn(|at| group.get(at).copied().unwrap_or(0));
                let value = u32::from_be_bytes(padded);
                let digit = |power| DIGITS[(value / 85_u32.pow(power) % 85) as usize];
                out.extend([4, 3, 2, 1, 0].map(digit));
            }
            out.push(b'\n');
        }
        out.push(b'\n');
    }
}
