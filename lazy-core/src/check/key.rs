//! The key that identifies a run of the check.

use serde::{Deserialize, Serialize};

use crate::config::{Config, Runner};
use crate::diff::{Digest, ObjectId};

/// The inputs that a check's result depends on. The result is valid while an accept would run the
/// check with the same key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckKey {
    pub tree: ObjectId,
    pub command: String,
    /// The container's [digest](Runner::digest), or `None` for the host.
    pub runner: Option<Digest>,
}

impl CheckKey {
    /// The key of the check of the tree that would land, if `config` sets a check.
    pub fn new(config: &Config, tree: &ObjectId) -> Option<Self> {
        Some(Self {
            tree: tree.clone(),
            command: config.accept_check()?.into(),
            runner: config.accept_check_runner().map(Runner::digest),
        })
    }
}

/// A finished check, without its output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    pub key: CheckKey,
    pub passed: bool,
}

impl Runner {
    /// Identifies the container. It is a digest because `run_args` may hold a secret.
    pub fn digest(&self) -> Digest {
        let args = self.run_args.iter().map(String::as_str);
        Digest::of_parts([self.engine, &self.image].into_iter().chain(args))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(tree: char, toml: &str) -> Option<CheckKey> {
        let tree = ObjectId::parse(&tree.to_string().repeat(40)).unwrap();
        CheckKey::new(&Config::parse(toml.as_bytes()).unwrap(), &tree)
    }

    #[test]
    fn a_result_counts_only_for_its_tree_command_and_runner() {
        let make = "automation.accept_check = 'make'\n";
        let contained = |image| format!("{make}runner = {{ type = 'podman', image = '{image}' }}");
        let result = CheckResult {
            key: key('a', &contained("one")).unwrap(),
            passed: true,
        };
        let passed = |tree, toml: &str| {
            crate::check::freshness(std::slice::from_ref(&result), key(tree, toml).as_ref())
        };
        assert_eq!(passed('a', &contained("one")), Some(true));
        assert_eq!(passed('b', &contained("one")), None);
        assert_eq!(passed('a', &contained("two")), None);
        assert_eq!(passed('a', &contained("one").replace("make", "true")), None);
        assert_eq!(passed('a', make), None);
        assert_eq!(passed('a', ""), None);
    }
}
