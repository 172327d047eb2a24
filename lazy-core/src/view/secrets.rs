//! The credentials that a task adds, as a reviewer sees them.

use std::collections::BTreeMap;

use crate::accept::Secret;
use crate::base::RepoPath;
use crate::task::{Task, Who};

/// A file to which the task's commits add credentials. It may be gone from the task's head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretFile {
    pub path: RepoPath,
    pub secrets: Vec<Secret>,
    /// Who approved them as test data, once all of them are approved.
    pub approved_by: Option<Who>,
}

impl SecretFile {
    pub(crate) fn all(task: &Task, secrets: Vec<Secret>) -> Vec<Self> {
        let approver = |secret: &Secret| task.approved_secrets.get(&secret.digest);
        let mut files: BTreeMap<RepoPath, Vec<Secret>> = BTreeMap::new();
        for secret in secrets {
            files.entry(secret.path.clone()).or_default().push(secret);
        }
        let file = |(path, secrets): (RepoPath, Vec<Secret>)| {
            let approvers: Option<Vec<&Who>> = secrets.iter().map(approver).collect();
            Self {
                approved_by: approvers.and_then(|mut all| all.pop()).cloned(),
                path,
                secrets,
            }
        };
        files.into_iter().map(file).collect()
    }
}
