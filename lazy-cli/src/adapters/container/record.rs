//! A directory for each container that may exist, named after it. Whoever started the container
//! holds a lock there, so a record that can be locked is one that a killed process left.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::internal::adapter::PortResult;

use super::{Engine, unusable};

const PREFIX: &str = "lazy-";

/// The file that names the engine, and is locked.
const ENGINE_FILE: &str = "engine";

/// The file that says where the record was made.
const PLACE_FILE: &str = "place";

pub struct Record {
    pub dir: Utf8PathBuf,
    pub engine: Engine,
    _lock: File,
}

impl Record {
    /// Records a container with a new name.
    pub fn create(records: &Utf8Path, engine: Engine) -> PortResult<Self> {
        let create = || {
            let id = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
            let dir = records.join(format!("{PREFIX}{id:016x}"));
            fs::create_dir_all(records)?;
            DirBuilder::new().mode(0o700).create(&dir)?;
            fs::write(dir.join(PLACE_FILE), dir.as_str())?;
            let mut lock = File::create_new(dir.join(ENGINE_FILE))?;
            // Lock the file before writing the engine's name, so that the record is never mistaken
            // for an abandoned one.
            lock.lock()?;
            lock.write_all(engine.to_string().as_bytes())?;
            Ok(Self {
                dir,
                engine,
                _lock: lock,
            })
        };
        create().map_err(|error| unusable(records, &error))
    }

    /// Clears the records that nobody holds, and returns a note on each failure.
    pub fn clear_abandoned(records: &Utf8Path) -> Vec<String> {
        // A record that another process is clearing looks held, so this waits for that process.
        let _lock = File::open(records).and_then(|dir| dir.lock().map(|()| dir));
        let abandoned = Self::abandoned(records);
        (abandoned.filter_map(|record| record.clear().err())).collect()
    }

    fn abandoned(records: &Utf8Path) -> impl Iterator<Item = Self> + use<> {
        let entries = records.read_dir_utf8().into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().starts_with(PREFIX));
        ours.filter_map(|entry| {
            let dir = entry.into_path();
            let lock = crate::adapters::host::open_to_lock(dir.join(ENGINE_FILE)).ok()?;
            lock.try_lock().ok()?;
            Some(Self {
                engine: Engine::named(&io::read_to_string(&lock).ok()?)?,
                dir,
                _lock: lock,
            })
        })
    }

    /// The container's name.
    pub fn name(&self) -> &str {
        self.dir.file_name().unwrap_or_default()
    }

    /// Writes a file that lasts as long as the container, and returns its path.
    pub fn write(&self, name: &str, text: &str) -> PortResult<Utf8PathBuf> {
        let path = self.dir.join(name);
        fs::write(&path, text).map_err(|error| unusable(&path, &error))?;
        Ok(path)
    }

    /// Removes the container, then the record. An error is a note for the user.
    pub fn clear(&self) -> Result<(), String> {
        let (engine, name, dir) = (self.engine, self.name(), &self.dir);
        // In a copy of the repository, the container belongs to the original as long as the
        // original has its record.
        let place = fs::read_to_string(dir.join(PLACE_FILE)).map(Utf8PathBuf::from);
        let removed = match place.is_ok_and(|place| place != *dir && place.exists()) {
            true => Ok(()),
            false => engine.remove(name),
        };
        removed.map_err(|words| {
            format!(
                "{engine} could not remove lazy's container {name}: {words}\nThe next command \
                 tries again, unless you delete {dir}."
            )
        })?;
        // If the record cannot be deleted, it is simply cleared again later.
        let _ = fs::remove_dir_all(dir);
        Ok(())
    }
}
