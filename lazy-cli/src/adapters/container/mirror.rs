//! A mounted copy of a file that git replaces by renaming. A mount of the file itself would keep
//! the old content, so after `git gc` a container would lose the refs that were packed.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};

const POLL: Duration = Duration::from_millis(25);

/// Keeps the copy current until it is dropped.
pub struct Mirror {
    _alive: Sender<()>,
}

impl Mirror {
    /// The copy is empty while there is no `source`.
    pub fn start(source: Utf8PathBuf, copy: &Utf8Path) -> io::Result<Self> {
        let (copy, mut copied) = (File::create(copy)?, None);
        let mut update = move || -> io::Result<()> {
            let found = source.metadata().ok();
            let version = found.map(|found| (found.ino(), found.len(), found.modified().ok()));
            if version != copied {
                let content = version.map_or(Ok(Vec::new()), |_| fs::read(&source))?;
                copy.write_all_at(&content, 0)?;
                copy.set_len(content.len() as u64)?;
                copied = version;
            }
            Ok(())
        };
        update()?;
        let (_alive, alive) = mpsc::channel();
        thread::spawn(move || {
            while alive.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                // The next poll tries again.
                let _ = update();
            }
        });
        Ok(Self { _alive })
    }
}
