//! The programs that make up a hook: commands in git's config, then a file in the hook directory.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use camino::{Utf8Path, Utf8PathBuf};
use lazy_core::RepoPath;
use lazy_core::internal::adapter::{Blob, Hook, Mode, ObjectId, PortResult};

use crate::adapters::git::confine::Entries;
use crate::adapters::git::{Repository, disk, parse};

const SETTINGS: &str = "^(core\\.hookspath|hook\\..*)$";

/// Older versions of git ignore `hook.NAME.command`.
const CONFIG_HOOKS_SINCE: (u32, u32) = (2, 54);

/// In the pre-commit framework's script, the path of its config follows this.
pub const PRE_COMMIT_CONFIG: &str = "hook-impl --config=";

/// After one of these, the second word of a command is the script.
const INTERPRETERS: [&str; 8] = [
    "sh", "bash", "zsh", "node", "perl", "python", "python3", "ruby",
];

pub enum Program {
    /// A command in the config, with the word in it that names a script in the repository.
    Command {
        command: String,
        script: Option<(String, InTree)>,
    },
    /// A file in the hook directory.
    File {
        path: Utf8PathBuf,
        in_tree: Option<InTree>,
    },
    /// The bash script that the pre-commit framework installs. Its `config` lists the real hooks.
    PreCommit {
        path: Utf8PathBuf,
        text: String,
        config: InTree,
    },
}

/// A program that is stored in the repository, where a task can edit it.
pub struct InTree {
    /// The checkout that git would take it from. `None` is the one that the hook runs in.
    pub checkout: Option<Utf8PathBuf>,
    pub entry: Utf8PathBuf,
    /// The files and directories that belong to it, none inside another.
    pub parts: Vec<Utf8PathBuf>,
    /// The target's files among them.
    pub committed: Vec<(RepoPath, Blob)>,
    /// The user's untracked files among them, such as those that husky generates.
    pub untracked: Vec<(RepoPath, Utf8PathBuf)>,
}

impl InTree {
    fn has(&self, path: &Utf8Path, executable: bool) -> bool {
        let path = RepoPath::from(path.as_str());
        match self.committed.iter().find(|(found, _)| *found == path) {
            Some((_, blob)) => !executable || blob.mode != Mode::File,
            None => (self.untracked.iter())
                .any(|(found, file)| *found == path && (!executable || is_executable(file))),
        }
    }
}

impl Repository {
    pub fn may_have_hooks(&self) -> PortResult<bool> {
        let settings = self.config_entries(SETTINGS)?;
        let dir = self.common_dir.join("hooks");
        let mut names = Hook::ALL
            .map(Hook::name)
            .into_iter()
            .chain(["reference-transaction"]);
        Ok(!settings.is_empty() || names.any(|name| is_executable(&dir.join(name))))
    }

    pub fn has_hook(&self, hook: Hook, source: &ObjectId) -> PortResult<bool> {
        Ok(!self.hook_programs(hook, source)?.is_empty())
    }

    pub(super) fn hook_programs(&self, hook: Hook, source: &ObjectId) -> PortResult<Vec<Program>> {
        let settings = self.config_entries(SETTINGS)?;
        let mut programs = Vec::new();
        let commands = declared(&settings, hook.name());
        let version = || (self.git("--version").run()).map(|said| parse::version(&said));
        if !commands.is_empty() && version()? >= Some(CONFIG_HOOKS_SINCE) {
            for command in commands {
                let script = self.script_of(command, source)?;
                let command = command.into();
                programs.push(Program::Command { command, script });
            }
        }
        let dir = match last(&settings, "core.hookspath") {
            Some("") => return Ok(programs),
            Some(_) => {
                let call = self.git("config --type=path core.hooksPath").with_hooks();
                parse::line(&call.run()?).into()
            }
            None => self.common_dir.join("hooks"),
        };
        programs.extend(self.hook_file(&dir, hook.name(), source)?);
        Ok(programs)
    }

    fn script_of(&self, command: &str, source: &ObjectId) -> PortResult<Option<(String, InTree)>> {
        let mut words = command.split_whitespace();
        let word = match words.next() {
            Some(first) if INTERPRETERS.contains(&first) => {
                words.find(|word| !word.starts_with('-'))
            }
            first => first.filter(|first| first.contains('/')),
        };
        let Some(word) = word else { return Ok(None) };
        let entry = Utf8Path::new(word.trim_matches(['"', '\'']).trim_start_matches("./"));
        if !disk::is_plain(&entry.as_str().into()) {
            return Ok(None);
        }
        let found = self.in_tree(&self.user_checkout()?, entry, vec![entry.into()], source)?;
        Ok(found.has(entry, false).then(|| (word.into(), found)))
    }

    /// An executable file in a hook directory that is outside every checkout.
    fn installed_file(&self, path: Utf8PathBuf, source: &ObjectId) -> PortResult<Program> {
        let text = fs::read_to_string(&path).unwrap_or_default();
        let config = text
            .split_once(PRE_COMMIT_CONFIG)
            .and_then(|(_, rest)| rest.split(' ').next());
        if let Some(entry) = config.filter(|config| disk::is_plain(&(*config).into())) {
            let config = self.in_tree(
                &self.user_checkout()?,
                entry.into(),
                vec![entry.into()],
                source,
            )?;
            if config.has(&config.entry, false) {
                return Ok(Program::PreCommit { path, text, config });
            }
        }
        Ok(Program::File {
            path,
            in_tree: None,
        })
    }

    fn hook_file(
        &self,
        dir: &Utf8Path,
        name: &str,
        source: &ObjectId,
    ) -> PortResult<Option<Program>> {
        let home = self.user_checkout()?;
        let path = home.join(dir).join(name);
        let found_dir = match dir.is_relative() && home == self.common_dir {
            true => Some((
                home.clone(),
                dir.components().filter(|it| it.as_str() != ".").collect(),
            )),
            false => self.place_in_tree(&home.join(dir))?,
        };
        let found_file = self.place_in_tree(&path)?;
        let (root, entry, mut parts) = match (&found_dir, &found_file) {
            (Some((root, dir)), _) => (root, dir.join(name), vec![dir.join(name)]),
            (None, Some((root, file))) => (root, file.clone(), Vec::new()),
            (None, None) => {
                let file = is_executable(&path).then(|| self.installed_file(path, source));
                return file.transpose();
            }
        };
        // husky generates a stub for every hook in `_`, which runs the script beside that folder.
        let hook_dir = found_dir.as_ref().map(|(_, dir)| dir.as_path());
        let husky = hook_dir
            .filter(|dir| dir.ends_with("_"))
            .and_then(Utf8Path::parent);
        parts.extend(husky.or(hook_dir).filter(|dir| *dir != "").map(Into::into));
        parts.extend(found_file.iter().map(|(_, file)| file.clone()));
        let mut in_tree = self.in_tree(root, &entry, parts, source)?;
        if dir.is_absolute() || found_dir.is_none() {
            in_tree.checkout = Some(root.clone());
        }
        let is_idle = husky.is_some_and(|dir| {
            in_tree.has(&dir.join("_/h"), false) && !in_tree.has(&dir.join(name), false)
        });
        let in_tree = Some(in_tree).filter(|found| found.has(&entry, true) && !is_idle);
        Ok(in_tree.is_some().then_some(Program::File { path, in_tree }))
    }

    /// The checkout that contains `path` after following symbolic links, and the path inside that
    /// checkout.
    fn place_in_tree(&self, path: &Utf8Path) -> PortResult<Option<(Utf8PathBuf, Utf8PathBuf)>> {
        let path = disk::resolve(path)?;
        let roots = self.checkouts()?.into_iter().map(|checkout| checkout.root);
        let roots = roots.chain([self.common_dir.clone()]);
        let root =
            (roots.filter(|root| path.starts_with(root))).max_by_key(|root| root.as_str().len());
        Ok(root
            .filter(|root| *root != self.common_dir)
            .and_then(|root| {
                let place = path.strip_prefix(&root).ok()?.into();
                Some((root, place))
            }))
    }

    fn in_tree(
        &self,
        root: &Utf8Path,
        entry: &Utf8Path,
        mut parts: Vec<Utf8PathBuf>,
        source: &ObjectId,
    ) -> PortResult<InTree> {
        parts.sort();
        parts.dedup_by(|inner, outer| inner.starts_with(outer));
        let paths: Vec<RepoPath> = parts.iter().map(|part| part.as_str().into()).collect();
        let committed = self.files(source, &Vec::from_iter(&paths))?;
        let mut untracked = Vec::new();
        // The untracked files of a task's worktree were written by an agent, and are not trusted.
        if let Some(found) = self
            .checkout_paths(root)
            .ok()
            .filter(|found| !found.is_task())
        {
            let call = found
                .git("ls-files -z --others --")
                .option("--literal-pathspecs");
            for path in parse::paths(&call.args(&parts).run()?)? {
                if committed.iter().all(|(known, _)| *known != path) {
                    let file = disk::utf8(disk::join(root, path.as_bytes()))?;
                    untracked.push((path, file));
                }
            }
        }
        Ok(InTree {
            checkout: None,
            entry: entry.into(),
            parts,
            committed,
            untracked,
        })
    }
}

fn is_executable(path: &Utf8Path) -> bool {
    let found = path.metadata();
    found.is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

fn last<'a>(settings: &'a Entries, key: &str) -> Option<&'a str> {
    let found = settings.iter().rfind(|(found, _)| found == key);
    found.map(|(_, value)| value.as_str())
}

/// The commands that the config declares for `event`, in git's order.
fn declared<'a>(settings: &'a Entries, event: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (key, value) in settings {
        let name = key
            .strip_prefix("hook.")
            .and_then(|key| key.strip_suffix(".event"));
        // An empty value clears a hook's events.
        if let Some(name) = name.filter(|_| value == event || value.is_empty()) {
            names.retain(|known| *known != name);
            names.extend((value == event).then_some(name));
        }
    }
    let is_on = |name: &str| {
        let value = last(settings, &format!("hook.{name}.enabled")).map(str::to_lowercase);
        !matches!(value.as_deref(), Some("false" | "no" | "off" | "0" | ""))
    };
    names.retain(|name| is_on(name) && is_on(event));
    let command = |name| last(settings, &format!("hook.{name}.command"));
    names.into_iter().filter_map(command).collect()
}
