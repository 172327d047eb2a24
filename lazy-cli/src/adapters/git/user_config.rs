//! The part of the user's git config that affects diffs and merges.
//!
//! A warm command has no time for another git process, so what git answered is cached together
//! with the state of every file that it read, or would have read had the file existed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::BranchName;
use lazy_core::internal::adapter::{
    Cache, Digest, ObjectId, PortResult, RemoteBranch, TargetSetup,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Main, Repository, parse};
use crate::adapters::store::FileCache;

/// Increase this when [`UserConfig`] holds more keys.
const CACHE_VERSION: u8 = 1;

/// Changes to a larger file are detected by its size and times, not by its content.
const MOST_READ_BYTES: u64 = 64 << 10;

/// The variables that choose git's config files, or add to them.
const VARIABLES: [&str; 6] = [
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "HOME",
    "XDG_CONFIG_HOME",
];

/// Each key's last value. Other keys may hold credentials, which must not reach the cache.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct UserConfig(BTreeMap<String, String>);

impl UserConfig {
    fn holds(key: &str) -> bool {
        let (section, name) = (key.split('.').next(), key.rsplit('.').next());
        matches!(
            section.zip(name),
            Some(
                ("merge", _)
                    | ("diff", "textconv" | "renames" | "renamelimit")
                    | ("branch", "remote" | "merge")
                    | ("remote", "promisor" | "fetch")
                    | ("core", "attributesfile" | "bare" | "worktree")
                    | ("init", "defaultbranch")
                    | ("extensions", "partialclone")
            )
        )
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The remote branch that `branch` tracks, else the branch of the same name on `origin`.
    pub fn upstream(&self, branch: &BranchName) -> Option<RemoteBranch> {
        let setting = |name| self.get(&format!("branch.{branch}.{name}"));
        let remote = setting("remote").unwrap_or("origin");
        self.get(&format!("remote.{remote}.fetch"))?;
        let tracked = setting("merge").and_then(|full| full.strip_prefix("refs/heads/"));
        Some(RemoteBranch {
            remote: remote.into(),
            branch: tracked.unwrap_or(branch.as_str()).parse().ok()?,
        })
    }

    /// Each `NAME` and value of the keys `section.NAME.key`.
    pub fn named<'a>(&'a self, section: &str, key: &str) -> Vec<(&'a str, &'a str)> {
        let name = |full: &'a str| {
            let rest = full.strip_prefix(section)?.strip_prefix('.')?;
            rest.strip_suffix(key)?.strip_suffix('.')
        };
        let entries = self.0.iter();
        let found = entries.filter_map(|(full, value)| Some((name(full)?, value.as_str())));
        found.collect()
    }
}

/// A cached answer, valid while `files` have this `state`.
#[derive(Serialize, Deserialize)]
struct Answer<T> {
    value: T,
    files: Vec<Utf8PathBuf>,
    state: Digest,
}

impl Repository {
    pub(super) fn user_config(&self) -> PortResult<UserConfig> {
        let (key, files) = self.config_inputs();
        self.while_unchanged(key, files, || self.list_config())
    }

    /// The config, if git has read it since its files last changed.
    pub(super) fn known_user_config(&self) -> Option<UserConfig> {
        let (key, files) = self.config_inputs();
        self.cached_answer(&key, state_of(&files))
    }

    /// A digest of the variables that the config depends on, and the files that git always reads.
    fn config_inputs(&self) -> (Digest, Vec<Utf8PathBuf>) {
        let variable = |name: &str| self.environment.get(name);
        let count = variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok());
        let numbered = (0..count.unwrap_or(0u8))
            .flat_map(|n| ["KEY", "VALUE"].map(|part| format!("GIT_CONFIG_{part}_{n}")));
        let names = VARIABLES.into_iter().map(String::from).chain(numbered);
        let key = Digest::of_parts(names.map(|name| variable(&name).unwrap_or_default()));

        // `HEAD` decides `includeIf "onbranch:..."`.
        let local = ["config", "config.worktree", "HEAD"].map(|name| self.common_dir.join(name));
        let named = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].map(variable);
        let files = (local.into_iter())
            .chain(named.into_iter().flatten().map(Utf8PathBuf::from))
            .chain([self.expand("~/.gitconfig"), self.in_config_home("config")])
            .chain(["/etc/gitconfig".into()]);
        (key, files.collect())
    }

    /// The config, and the files that it comes from or includes.
    fn list_config(&self) -> PortResult<(UserConfig, Vec<Utf8PathBuf>)> {
        let output = self.git("config --list --show-origin -z").run()?;
        let mut records = parse::records(&output, 0)?.map(String::from_utf8_lossy);
        let (mut config, mut files) = (UserConfig::default(), Vec::new());
        while let (Some(origin), Some(entry)) = (records.next(), records.next()) {
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            let file = (origin.strip_prefix("file:")).map(|path| self.common_dir.join(path));
            if key.starts_with("include") && key.ends_with(".path") {
                let dir = file.as_deref().and_then(Utf8Path::parent);
                files.push(dir.unwrap_or(&self.common_dir).join(self.expand(value)));
            }
            files.extend(file);
            if UserConfig::holds(key) {
                config.0.insert(key.into(), value.into());
            }
        }
        files.sort();
        files.dedup();
        Ok((config, files))
    }

    pub(super) fn setup_of(&self, target: &BranchName) -> PortResult<TargetSetup> {
        let config = self.user_config()?;
        let remote_tip = config.upstream(target).map(|it| self.tracking_tip(&it));
        Ok(TargetSetup {
            remote_tip: remote_tip.transpose()?.flatten(),
            rules: self.rules(&config),
            has_drivers: !config.named("merge", "driver").is_empty(),
            has_textconv: !config.named("diff", "textconv").is_empty(),
        })
    }

    /// The tip of `branch`, as last fetched.
    pub(super) fn tracking_tip(&self, branch: &RemoteBranch) -> PortResult<Option<ObjectId>> {
        let name = branch.tracking_ref();
        let files = [name.as_str(), "packed-refs", "reftable/tables.list"];
        let files = files.map(|file| self.common_dir.join(file)).into();
        self.while_unchanged(Digest::of(name.as_bytes()), files, || {
            let tip = self.git("rev-parse -q --verify").arg(&name).optional()?;
            Ok((tip.as_deref().map(parse::id).transpose()?, Vec::new()))
        })
    }

    /// A digest of the settings, attribute files and driver programs that are in no commit.
    fn rules(&self, config: &UserConfig) -> Digest {
        let global = match config.get("core.attributesfile") {
            Some(path) => self.expand(path),
            None => self.in_config_home("attributes"),
        };
        let local = self.common_dir.join("info/attributes");
        let mut files = vec![local, global, "/etc/gitattributes".into()];
        let commands = [
            config.named("merge", "driver"),
            config.named("diff", "textconv"),
        ];
        for (_, command) in commands.concat() {
            files.extend(self.files_named_by(command));
            // A command finds the main checkout's untracked files only while that checkout is at
            // the target.
            files.push(self.common_dir.join("HEAD"));
        }
        let is_rule = |key: &str| key.starts_with("merge.") || key.starts_with("diff.");
        let settings = config.0.iter().filter(|(key, _)| is_rule(key));
        let settings = settings.flat_map(|(key, value)| [key.as_bytes(), value.as_bytes()]);
        Digest::of_parts(settings.chain([state_of(&files).as_ref()]))
    }

    /// The program that a shell command starts, and the files among its words.
    fn files_named_by(&self, command: &str) -> Vec<Utf8PathBuf> {
        let root = match &self.main {
            Main::At(root) => root,
            Main::Bare | Main::Unknown => &self.common_dir,
        };
        let words = (command.split_whitespace()).map(|word| word.trim_matches(['"', '\'']));
        let on_path = |word| which::which_in(word, self.environment.get("PATH"), root).ok();
        let program = words.clone().next().and_then(on_path);
        let files = words.map(|word| root.join(self.expand(word)));
        (files.filter(|file| file.is_file()))
            .chain(program.and_then(|path| path.try_into().ok()))
            .collect()
    }

    fn expand(&self, path: &str) -> Utf8PathBuf {
        match path.strip_prefix("~/").zip(self.environment.get("HOME")) {
            Some((rest, home)) => Utf8Path::new(&home).join(rest),
            None => path.into(),
        }
    }

    fn in_config_home(&self, name: &str) -> Utf8PathBuf {
        let home = self.environment.get("XDG_CONFIG_HOME");
        let home = home.map_or_else(|| self.expand("~/.config"), Utf8PathBuf::from);
        home.join("git").join(name)
    }

    /// The cached result of `ask`, which depends on `files` and on any further files that it
    /// returns.
    fn while_unchanged<T: Serialize + DeserializeOwned>(
        &self,
        key: Digest,
        files: Vec<Utf8PathBuf>,
        ask: impl FnOnce() -> PortResult<(T, Vec<Utf8PathBuf>)>,
    ) -> PortResult<T> {
        // Taken before git reads the files, so that an edit in between is seen next time.
        let known = state_of(&files);
        if let Some(value) = self.cached_answer(&key, known) {
            return Ok(value);
        }
        let (value, mut further) = ask()?;
        further.retain(|file| !files.contains(file));
        let answer = Answer {
            value,
            state: Digest::of_parts([known, state_of(&further)]),
            files: further,
        };
        let bytes = serde_json::to_vec(&answer).expect("an answer has only strings as keys");
        FileCache::new(&self.state_dir()).put(&cache_key(&key), &bytes);
        Ok(answer.value)
    }

    /// `known` is the state of the files that the answer always depends on.
    fn cached_answer<T: DeserializeOwned>(&self, key: &Digest, known: Digest) -> Option<T> {
        let kept = FileCache::new(&self.state_dir()).get(&cache_key(key))?;
        let answer: Answer<T> = serde_json::from_slice(&kept).ok()?;
        (answer.state == Digest::of_parts([known, state_of(&answer.files)])).then_some(answer.value)
    }
}

fn cache_key(key: &Digest) -> Digest {
    Digest::of_parts([
        env!("CARGO_PKG_VERSION").as_bytes(),
        &[CACHE_VERSION],
        key.as_ref(),
    ])
}

fn state_of(files: &[Utf8PathBuf]) -> Digest {
    Digest::of_parts(files.iter().map(|path| {
        let Ok(file) = fs::metadata(path) else {
            return Vec::new();
        };
        let mut state = file.mode().to_le_bytes().to_vec();
        if file.is_file() && file.len() <= MOST_READ_BYTES {
            state.extend(fs::read(path).unwrap_or_default());
        } else {
            let times = (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
            state.extend(format!("{times:?}").bytes());
        }
        state
    }))
}
