//! Branch tips, read directly from the ref files. Starting git costs more than everything else that
//! a warm command does, so git is used only when these files are not enough.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::ErrorKind::{IsADirectory, NotADirectory, NotFound};

use camino::Utf8Path;
use lazy_core::BranchName;
use lazy_core::internal::adapter::ObjectId;

/// Git searches a larger `packed-refs` faster than it can be read here.
const MOST_PACKED_BYTES: u64 = 256 << 10;

/// The tips of those of `branches` that exist. `None` for a symbolic or broken ref, a reftable, and
/// outside Linux, where a file's name may match a branch's in a different letter case.
pub fn tips(
    common_dir: &Utf8Path,
    branches: &[&BranchName],
) -> Option<BTreeMap<BranchName, ObjectId>> {
    if !cfg!(target_os = "linux") || common_dir.join("reftable").exists() {
        return None;
    }
    let (mut tips, mut not_loose) = (BTreeMap::new(), HashMap::new());
    for &branch in branches {
        match fs::read_to_string(common_dir.join(branch.to_ref())) {
            Ok(text) => tips.extend([(branch.clone(), ObjectId::parse(text.trim_end())?)]),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => {
                not_loose.extend([(branch.to_ref(), branch)])
            }
            Err(_) => return None,
        }
    }
    // Read last, since `git pack-refs` writes it before it deletes the loose files.
    let packed = common_dir.join("packed-refs");
    if !not_loose.is_empty() && packed.try_exists().ok()? {
        packed
            .metadata()
            .ok()
            .filter(|file| file.len() <= MOST_PACKED_BYTES)?;
        for (id, name) in fs::read_to_string(packed)
            .ok()?
            .lines()
            .filter_map(|line| line.split_once(' '))
        {
            if let Some(&branch) = not_loose.get(name) {
                tips.insert(branch.clone(), ObjectId::parse(id)?);
            }
        }
    }
    Some(tips)
}

/// Whether the ref `name` has a file of its own that names `id`.
pub fn is_loose_at(common_dir: &Utf8Path, name: &str, id: &ObjectId) -> bool {
    fs::read_to_string(common_dir.join(name)).is_ok_and(|text| text.trim_end() == id.as_str())
}
