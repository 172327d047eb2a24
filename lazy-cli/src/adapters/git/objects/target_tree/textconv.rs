//! The user's `textconv` commands, under the target's attributes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Converters, MAX_DIFF_BYTES, ObjectId, PortResult, Textconv};

use super::TargetTree;
use crate::adapters::git::user_config::UserConfig;
use crate::adapters::git::{Repository, parse};

struct Commands<'a> {
    repository: &'a Repository,
    config: UserConfig,
    tip: ObjectId,
    scripts: ObjectId,
    attributes: TargetTree<'a>,
    /// Created only after a command has failed without the target's files.
    checkout: OnceLock<Option<TargetTree<'a>>>,
}

impl Converters for Repository {
    fn open(&self, tip: &ObjectId, scripts: &ObjectId) -> PortResult<Box<dyn Textconv + '_>> {
        Ok(Box::new(Commands {
            repository: self,
            config: self.user_config()?,
            tip: tip.clone(),
            scripts: scripts.clone(),
            attributes: TargetTree::attributes_of(self, tip)?,
            checkout: OnceLock::new(),
        }))
    }
}

impl Commands<'_> {
    fn command(&self, driver: &str) -> Option<&str> {
        self.config.get(&format!("diff.{driver}.textconv"))
    }
}

impl Textconv for Commands<'_> {
    fn drivers(&self, paths: &[&RepoPath]) -> PortResult<Vec<Option<String>>> {
        let input = paths.iter().flat_map(|path| [path.as_bytes(), b"\0"]);
        let call = self.attributes.git("check-attr -z --stdin diff");
        let output = call.input(Vec::from_iter(input).concat()).run()?;
        // Each answer is the path, the attribute and its value.
        let values = parse::records(&output, 0)?.skip(2).step_by(3);
        let drivers = values.map(|value| String::from_utf8_lossy(value).into_owned());
        let drivers = drivers.map(|driver| self.command(&driver).is_some().then_some(driver));
        Ok(drivers.collect())
    }

    fn convert(&self, driver: &str, path: &RepoPath, blob: &ObjectId) -> Option<Vec<u8>> {
        // Git keeps the command's whole output in memory, and a small archive can unpack to any
        // size.
        let (command, blocks) = (self.command(driver)?, MAX_DIFF_BYTES / 512);
        let limited = format!(
            "diff.{driver}.textconv=limited() {{ (ulimit -f {blocks}; {command} \"$1\") > \"$1.out\" && cat \"$1.out\"; }}; limited"
        );
        let uncached = format!("diff.{driver}.cachetextconv=false");
        let run_in = |tree: &TargetTree<'_>| {
            let call = tree.git("cat-file --textconv --path");
            let call = call.arg(OsStr::from_bytes(path.as_bytes())).ids([blob]);
            let call = call.settings(&[&limited, &uncached]);
            call.env("TMPDIR", &tree.beside).run().ok()
        };
        let checkout = || TargetTree::checkout(self.repository, &self.scripts, &self.tip).ok();
        let text = run_in(&self.attributes);
        let text = text.or_else(|| run_in(self.checkout.get_or_init(checkout).as_ref()?));
        text.filter(|text| text.len() as u64 <= MAX_DIFF_BYTES)
    }
}
