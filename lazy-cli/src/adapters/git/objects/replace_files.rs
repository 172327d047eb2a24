//! Replacing files in many trees, with two git processes for each level of folders.

use std::collections::BTreeMap;

use lazy_core::internal::adapter::{ObjectId, PortResult};

use crate::adapters::git::{Repository, parse};

/// A tree, and the new blob for each of some of its files.
type TreeEdit<'a> = (ObjectId, Vec<(&'a [u8], &'a ObjectId)>);

struct TreeEntry {
    mode: String,
    name: Vec<u8>,
    id: ObjectId,
}

impl Repository {
    /// Each tree after its edits. Only the folders above the files are read.
    pub(super) fn replace_files(&self, edits: &[TreeEdit<'_>]) -> PortResult<Vec<ObjectId>> {
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let mut trees = self.read_trees(edits.iter().map(|(tree, _)| tree))?;
        let mut below = BTreeMap::<(usize, usize), TreeEdit<'_>>::new();
        for (tree, (_, files)) in edits.iter().enumerate() {
            for &(path, blob) in files {
                let mut parts = path.splitn(2, |&byte| byte == b'/');
                let name = parts.next().unwrap_or_default();
                let at = trees[tree].iter().position(|entry| entry.name == name);
                let at = at.ok_or_else(|| parse::unexpected(path))?;
                let id = &mut trees[tree][at].id;
                match parts.next() {
                    Some(rest) => {
                        let folder = below.entry((tree, at)).or_insert((id.clone(), Vec::new()));
                        folder.1.push((rest, blob));
                    }
                    None => *id = blob.clone(),
                }
            }
        }
        let (places, below): (Vec<_>, Vec<_>) = below.into_iter().unzip();
        for ((tree, at), id) in places.into_iter().zip(self.replace_files(&below)?) {
            trees[tree][at].id = id;
        }
        self.write_trees(&trees)
    }

    fn read_trees<'i>(
        &self,
        ids: impl Iterator<Item = &'i ObjectId> + Clone,
    ) -> PortResult<Vec<Vec<TreeEntry>>> {
        let input = String::from_iter(ids.clone().map(|id| format!("{id}\n")));
        let output = self
            .git("cat-file --batch=%(objectsize)")
            .input(input)
            .run()?;
        let mut rest = output.as_slice();
        let tree = |id: &ObjectId| {
            let size = str::from_utf8(take_until(&mut rest, b'\n')?).ok()?;
            let mut raw = rest.split_off(..size.parse().ok()?)?;
            rest.split_off_first()?;
            let mut entries = Vec::new();
            while !raw.is_empty() {
                let mode = str::from_utf8(take_until(&mut raw, b' ')?).ok()?.into();
                let name = take_until(&mut raw, 0)?.into();
                let hash = raw.split_off(..id.as_str().len() / 2)?.iter();
                let digits = hash.flat_map(|byte| [byte >> 4, byte & 15]);
                let hex =
                    String::from_iter(digits.filter_map(|it| char::from_digit(it.into(), 16)));
                let id = ObjectId::parse(&hex)?;
                entries.push(TreeEntry { mode, name, id });
            }
            Some(entries)
        };
        (ids.map(tree).collect::<Option<_>>()).ok_or_else(|| parse::unexpected(&output))
    }

    fn write_trees(&self, trees: &[Vec<TreeEntry>]) -> PortResult<Vec<ObjectId>> {
        let mut input = Vec::new();
        for tree in trees {
            for TreeEntry { mode, name, id } in tree {
                let kind = match mode.trim_start_matches('0') {
                    "40000" => "tree",
                    "160000" => "commit",
                    _ => "blob",
                };
                input.extend(format!("{mode} {kind} {id}\t").as_bytes());
                input.extend(name.iter().chain([&0]));
            }
            input.push(0);
        }
        // A partial clone may lack the other files.
        parse::ids(&self.git("mktree -z --missing --batch").input(input).run()?)
    }
}

/// Takes the bytes before the first `end` off `bytes`, and drops `end`.
fn take_until<'b>(bytes: &mut &'b [u8], end: u8) -> Option<&'b [u8]> {
    let taken = bytes.split_off(..bytes.iter().position(|&byte| byte == end)?);
    bytes.split_off_first();
    taken
}
