//! Decoding the two long lists of the cache: a change's files, and their summaries.
//!
//! Ids and marks stay in the buffer that they were read into. Copying them would take longer than
//! the rest of the decoding.

use bytes::Bytes;
use serde::Deserialize;

use super::{Blob, Change, Entry, FileKind, FileSummary, Marks, Mode, ObjectId};
use crate::base::RepoPath;

/// The fields of an [`Entry`], in order.
type EntryFields<'a> = (RepoPath, Option<RepoPath>, BlobFields<'a>, BlobFields<'a>);
type BlobFields<'a> = Option<(Mode, &'a str)>;

/// The fields of a [`FileSummary`], in order.
type SummaryFields<'a> = (FileKind, u32, u32, &'a [u8], bool, bool);

impl Change {
    pub(crate) fn decode(bytes: Vec<u8>) -> Option<Self> {
        let bytes = Bytes::from(bytes);
        let blob = |(mode, id): (Mode, &str)| Blob {
            mode,
            id: ObjectId(bytes.slice_ref(id.as_bytes())),
        };
        let entries = decode_list(&bytes, |(path, old_path, old, new): EntryFields<'_>| {
            Some(Entry {
                path,
                old_path,
                old: old.map(blob),
                new: new.map(blob),
            })
        })?;
        Some(Self { entries })
    }
}

impl FileSummary {
    pub(crate) fn decode_all(bytes: Vec<u8>) -> Option<Vec<Self>> {
        let bytes = Bytes::from(bytes);
        decode_list(&bytes, |fields: SummaryFields<'_>| {
            let (kind, added, removed, marks, may_have_secret, may_have_had_secret) = fields;
            Some(Self {
                kind,
                added,
                removed,
                marks: Marks::of(bytes.slice_ref(marks))?,
                may_have_secret,
                may_have_had_secret,
            })
        })
    }
}

/// Decodes a `Vec` that postcard encoded, and passes each item through `build`.
fn decode_list<'a, F: Deserialize<'a>, T>(
    bytes: &'a [u8],
    build: impl Fn(F) -> Option<T>,
) -> Option<Vec<T>> {
    let (count, mut rest) = postcard::take_from_bytes::<usize>(bytes).ok()?;
    let mut list = Vec::with_capacity(count.min(rest.len()));
    for _ in 0..count {
        let (fields, after) = postcard::take_from_bytes(rest).ok()?;
        list.push(build(fields)?);
        rest = after;
    }
    Some(list)
}
