//! Tasks' worktrees in real repositories: moved, copied, killed halfway, and set up in many ways.

mod kills;
mod moved;
mod reopen;
mod settings;
mod stale_files;
mod submodules;

use std::path::{Path, PathBuf};

use crate::common::TestEnv;
use crate::common::accepting::sh;

/// Deletes everything that git may delete at any time.
const COLLECT_GARBAGE: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";

/// What `lazy path` prints in `repo`.
#[track_caller]
fn path_in(env: &TestEnv, repo: &Path, task: &str) -> PathBuf {
    sh(env, repo, &format!("lazy path {task}")).into()
}

/// Commits the submodule `lib`, which has `lib.txt` and the submodule `deep` with `deep.txt`. Their
/// remotes are then deleted.
pub fn add_submodules(env: &TestEnv, repo: &Path) {
    sh(
        env,
        repo,
        "git config --global protocol.file.allow always; top=$PWD
         git init -q ~/deep; cd ~/deep; echo deep > deep.txt; save
         git init -q ~/lib; cd ~/lib; echo lib > lib.txt; echo '*.o' > .gitignore
         git submodule -q add ~/deep deep; save
         cd $top; git submodule -q add ~/lib lib; git submodule -q update --init --recursive; save
         rm -rf ~/lib ~/deep; git config --global --unset protocol.file.allow",
    );
}
