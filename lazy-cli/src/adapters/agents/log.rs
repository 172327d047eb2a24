//! A task's log: lines of plain text that are safe on a terminal, for all of its turns.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use camino::Utf8Path;
use lazy_core::internal::adapter::{Output, text};

pub const FILE: &str = "log";
/// The most bytes that one step may add.
const STEP_BYTES: u64 = 16 << 20;
const LINE_CHARS: usize = 4000;
/// The most bytes that one read returns. Any single line fits.
const READ_BYTES: u64 = 256 << 10;
/// The same for a read from the end, which a page draws at once.
const END_BYTES: u64 = 64 << 10;

pub struct Log {
    /// `None` once writing has stopped. A turn never fails because its log cannot be written.
    file: Option<File>,
    written: u64,
}

impl Log {
    pub fn open(home: &Utf8Path) -> Self {
        let file = File::options()
            .append(true)
            .create(true)
            .open(home.join(FILE));
        Self {
            file: file.ok(),
            written: 0,
        }
    }

    pub fn write(&mut self, lines: &str) {
        let Some(file) = &mut self.file else { return };
        let Output(plain) = Output::from(lines.trim_end().as_bytes());
        let lines = plain
            .split('\n')
            .map(|line| text::shorten(line, LINE_CHARS));
        let mut entry: String = lines.map(|line| line + "\n").collect();
        self.written += entry.len() as u64;
        let is_full = self.written > STEP_BYTES;
        if is_full {
            let limit = text::size(STEP_BYTES);
            entry = format!("== The step's output reached {limit}; the rest is not logged\n");
        }
        if file.write_all(entry.as_bytes()).is_err() || is_full {
            self.file = None;
        }
    }
}

/// Whole lines from `offset` on, and the offset after them.
pub fn read(home: &Utf8Path, offset: u64) -> io::Result<(String, u64)> {
    let mut file = match File::open(home.join(FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok((String::new(), 0)),
        file => file?,
    };
    let offset = file.seek(SeekFrom::Start(offset.min(file.metadata()?.len())))?;
    let mut bytes = Vec::new();
    file.take(READ_BYTES).read_to_end(&mut bytes)?;
    let last = bytes.iter().rposition(|&byte| byte == b'\n');
    bytes.truncate(last.map_or(0, |last| last + 1));
    let next = offset + bytes.len() as u64;
    Ok((Output::from(&bytes[..]).0, next))
}

/// The last whole lines `within` these bytes, whose start is that of a line, and the bytes that they take.
pub fn read_end(home: &Utf8Path, within: Range<u64>) -> io::Result<(String, Range<u64>)> {
    let mut file = match File::open(home.join(FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok((String::new(), 0..0)),
        file => file?,
    };
    let end = within.end.min(file.metadata()?.len());
    let from = end.saturating_sub(END_BYTES).max(within.start.min(end));
    file.seek(SeekFrom::Start(from))?;
    let mut bytes = Vec::new();
    file.take(end - from).read_to_end(&mut bytes)?;
    let after = |newline: Option<usize>| newline.map_or(0, |at| at + 1);
    let first = match from > within.start {
        true => after(bytes.iter().position(|&byte| byte == b'\n')),
        false => 0,
    };
    let last = after(bytes.iter().rposition(|&byte| byte == b'\n'));
    let Output(text) = Output::from(&bytes[first..last]);
    Ok((text, from + first as u64..from + last as u64))
}
