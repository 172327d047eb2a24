//! Reading and replacing lines of a file as plain text, however the file is saved.

use std::ops::{Range, RangeInclusive};

use super::version::{Encoding, Version, unterminated};

const BOM: &[u8] = "\u{feff}".as_bytes();

/// Where `lines` are in the text, without a byte order mark. `None` unless they all exist.
fn span(version: &Version<'_>, lines: &RangeInclusive<u32>) -> Option<Range<usize>> {
    let indexes = version.indexes(lines);
    let mark = if version.text.starts_with(BOM) {
        BOM.len()
    } else {
        0
    };
    (!indexes.is_empty() && indexes.len() == lines.size_hint().0)
        .then(|| version.offset(indexes.start).max(mark)..version.offset(indexes.end))
}

/// The text of `lines`, each ending in LF. `None` if one is missing, or is not Unicode.
pub fn plain_lines(bytes: &[u8], lines: &RangeInclusive<u32>) -> Option<String> {
    let version = Version::of_bytes(bytes);
    let text = str::from_utf8(&version.text[span(&version, lines)?]).ok()?;
    Some(text.lines().flat_map(|line| [line, "\n"]).collect())
}

/// The file with `text` in place of `lines`. It keeps its encoding, its byte order mark, its line
/// endings and a missing final newline. `None` if a line is missing, or if the file's encoding is
/// unknown and the old or the new lines are not ASCII.
pub fn replace_lines(bytes: &[u8], lines: &RangeInclusive<u32>, text: &str) -> Option<Vec<u8>> {
    let version = Version::of_bytes(bytes);
    let (all, span) = (&*version.text, span(&version, lines)?);
    let old = &all[span.clone()];
    if !(text.is_ascii() && old.is_ascii()) && str::from_utf8(all).is_err() {
        return None;
    }
    let last_newline = all[..span.end].iter().rposition(|&byte| byte == b'\n');
    let newline = match last_newline.is_some_and(|at| all[..at].ends_with(b"\r")) {
        true => "\r\n",
        false => "\n",
    };
    let text: String = text.lines().flat_map(|line| [line, newline]).collect();
    let mut new = [&all[..span.start], text.as_bytes(), &all[span.end..]].concat();
    if !old.ends_with(b"\n") {
        new.truncate(unterminated(&new).len());
    }
    let unit: fn(u16) -> [u8; 2] = match version.encoding {
        Some(Encoding::Utf16Le) => u16::to_le_bytes,
        Some(Encoding::Utf16Be) => u16::to_be_bytes,
        Some(Encoding::Textconv) | None => return Some(new),
    };
    let units = [0xfeff]
        .into_iter()
        .chain(str::from_utf8(&new).ok()?.encode_utf16());
    Some(units.flat_map(unit).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_saved_as_it_was() {
        let saves: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| text.replace('\n', "\r\n").into(),
            |text| format!("\u{feff}{text}").into(),
            |text| text.trim_end().replace('\n', "\r\n").into(),
            |text| {
                format!("\u{feff}{text}")
                    .encode_utf16()
                    .flat_map(u16::to_be_bytes)
                    .collect()
            },
        ];
        for save in saves {
            let file = save("a\nb\nc\n");
            assert_eq!(plain_lines(&file, &(1..=3)).unwrap(), "a\nb\nc\n");
            for (lines, text, result) in [
                (1..=1, "é\nx\n", "é\nx\nb\nc\n"),
                (2..=3, "x\ny\n", "a\nx\ny\n"),
                (3..=3, "", "a\nb\n"),
            ] {
                assert_eq!(replace_lines(&file, &lines, text), Some(save(result)));
            }
            assert_eq!(replace_lines(&file, &(3..=4), ""), None);
        }
    }

    #[test]
    fn a_file_of_an_unknown_encoding_takes_only_ascii() {
        let replace = |line, text| replace_lines(b"caf\xe9\nb\n", &(line..=line), text);
        assert_eq!(replace(2, "x\n").unwrap(), b"caf\xe9\nx\n");
        assert_eq!([replace(1, "x\n"), replace(2, "é\n")], [None, None]);
    }
}
