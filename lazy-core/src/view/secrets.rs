//! The credentials that a task adds, as a reviewer sees them.

use std::collections::BTreeMap;

use super::Review;
use crate::accept::Secret;
use crate::base::RepoPath;
use crate::task::Who;

/// A file to which the task's commits add credentials. It may be gone from the task's head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretFile {
    pub path: RepoPath,
    pub secrets: Vec<Secret>,
    /// Who approved them as test data, once all of them are approved.
    pub approved_by: Option<Who>,
}

impl Review {
    pub(crate) fn add_secrets(&mut self, secrets: Vec<Secret>) {
        let approver = |secret: &Secret| self.outline.task.approved_secrets.get(&secret.digest);
        let mut files: BTreeMap<RepoPath, Vec<Secret>> = BTreeMap::new();
        for secret in secrets {
            if approver(&secret).is_none() {
                self.facts.secrets.push(secret.clone());
            }
            files.entry(secret.path.clone()).or_default().push(secret);
        }
        let file = |(path, secrets): (RepoPath, Vec<Secret>)| {
            let approvers: Option<Vec<&Who>> = secrets.iter().map(approver).collect();
            SecretFile {
                approved_by: approvers.and_then(|mut all| all.pop()).cloned(),
                path,
                secrets,
            }
        };
        self.secrets = files.into_iter().map(file).collect();
    }
}
