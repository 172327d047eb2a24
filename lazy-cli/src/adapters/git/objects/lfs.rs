//! Reading Git LFS's local store, which needs neither the network nor `git-lfs`.

use std::fs;

use lazy_core::internal::adapter::{LfsPointer, PortResult};
use sha2::{Digest, Sha256};

use crate::adapters::git::Repository;

pub fn read(git: &Repository, pointer: &LfsPointer) -> PortResult<Option<Vec<u8>>> {
    let (config, oid) = (git.user_config()?, pointer.oid());
    let store = git
        .common_dir
        .join(config.get("lfs.storage").unwrap_or("lfs"));
    let path = store.join(format!("objects/{}/{}/{oid}", &oid[..2], &oid[2..4]));
    let fits = fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() == pointer.size);
    let bytes = fits.then(|| fs::read(&path).ok()).flatten();
    // An agent can write here, and the reviewer must see the file that the commit names.
    Ok(bytes.filter(|bytes| format!("{:x}", Sha256::digest(bytes)) == oid))
}
