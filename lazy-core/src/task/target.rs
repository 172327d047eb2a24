//! Choosing the target branch when none is given.

use crate::base::BranchName;

const USUAL: [&str; 5] = ["main", "master", "trunk", "develop", "default"];

/// The repository's default branch.
///
/// `branches` are those that exist and belong to no task, `hints` are what git's configuration
/// names, best first, and `current` is the main checkout's branch.
pub fn default_branch<'a>(
    branches: &'a [BranchName],
    hints: &[BranchName],
    current: Option<&BranchName>,
) -> Option<&'a BranchName> {
    let named = |name: &str| branches.iter().find(|branch| branch.as_str() == name);
    let current = current.and_then(|branch| named(branch.as_str()));
    (hints.iter().find_map(|hint| named(hint.as_str())))
        .or(current.filter(|branch| USUAL.contains(&branch.as_str())))
        .or_else(|| USUAL.into_iter().find_map(named))
        .or(current)
        .or(branches.first().filter(|_| branches.len() == 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(branches: &str, hints: &str, current: &str) -> Option<String> {
        let names = |list: &str| -> Vec<BranchName> {
            list.split_whitespace()
                .map(|name| name.parse().unwrap())
                .collect()
        };
        default_branch(&names(branches), &names(hints), names(current).first())
            .map(ToString::to_string)
    }

    #[test]
    fn the_default_branch_is_found_and_never_assumed() {
        assert_eq!(found("main next", "gone next", "main").unwrap(), "next");
        assert_eq!(found("main trunk", "", "trunk").unwrap(), "trunk");
        assert_eq!(found("feature trunk", "main", "feature").unwrap(), "trunk");
        assert_eq!(found("old stable", "", "stable").unwrap(), "stable");
        assert_eq!(found("stable", "", "").unwrap(), "stable");
        assert_eq!(found("one two", "", ""), None);
    }
}
