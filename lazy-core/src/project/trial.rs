//! Putting one tree through the accept check and the `pre_accept` commands, each where it belongs.

use camino::Utf8PathBuf;

use super::judge::Judged;
use super::merging::Merging;
use super::{Progress, Project, Watch};
use crate::accept::{self, Check, Facts};
use crate::config::{CheckIn, Config};
use crate::diff::{ObjectId, RepoPath};
use crate::error::Result;
use crate::ports::{NewCommit, Scratch, Scrutiny};
use crate::task::{CheckRecord, Event, Exit, Run, Task, WayOut};

/// The commands that a tree has to pass, and where they run.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Gates {
    pub check: Option<String>,
    pub pre_accept: Vec<String>,
    pub check_in: CheckIn,
}

impl Gates {
    pub(super) fn of(judged: &Judged) -> Self {
        let (facts, config) = (&judged.review.facts, &judged.settings.config);
        let skipped = facts.lifts(WayOut::SkipPreAccept);
        Self {
            check: config.accept_check().map(Into::into),
            pre_accept: if skipped {
                Vec::new()
            } else {
                config.pre_accept().into()
            },
            check_in: facts.check_in,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.check.is_none() && self.pre_accept.is_empty()
    }
}

/// What the check and the `pre_accept` commands made of one tree.
pub(super) struct Trial {
    pub gates: Gates,
    pub head: ObjectId,
    pub tree: ObjectId,
    pub check: Option<CheckRecord>,
    failed_pre_accept: Option<Run>,
    edits: Vec<RepoPath>,
}

impl Trial {
    /// Whether the accept of `facts` can go on after it.
    pub(super) fn passes(&self, facts: &Facts) -> bool {
        let mut facts = facts.clone();
        self.add_to(&mut facts);
        accept::decide(&facts).passes()
    }

    pub(super) fn add_to(&self, facts: &mut Facts) {
        facts.checked_head = Some(self.head.clone());
        facts.check_edits.clone_from(&self.edits);
        facts.failed_pre_accept.clone_from(&self.failed_pre_accept);
        if let Some(check) = &self.check {
            facts.check = Check::Ran {
                run: check.run.clone(),
                fresh: check.fresh,
            };
        }
    }
}

/// The checkout that a trial runs in.
struct Ground {
    path: Utf8PathBuf,
    tree: ObjectId,
    /// Held so that a fresh checkout outlives the trial.
    scratch: Option<Box<dyn Scratch>>,
    failed_setup: Option<Run>,
}

impl Project {
    /// Runs the check, then `pre_accept` unless the check refuses. The caller holds the task's lock.
    pub(super) fn try_out(&self, judged: &Judged, gates: Gates, watch: &Watch) -> Result<Trial> {
        let (task, facts, config) = (
            &judged.review.outline.task,
            &judged.review.facts,
            &judged.settings.config,
        );
        let merging = judged
            .merging
            .as_ref()
            .expect("nothing is tried out that cannot be merged");
        let ground = self.ground(task, facts, merging, config, watch)?;
        let (head, tree) = (merging.span.head.clone(), ground.tree.clone());
        self.see_head(task, &head)?;
        self.ports.git.keep(&task.code, &[&tree])?;
        let mut trial = Trial {
            gates,
            head,
            tree,
            check: None,
            failed_pre_accept: None,
            edits: Vec::new(),
        };
        let owner = ground.scratch.is_none().then_some(task);
        let run = || self.run_gates(judged, &ground, &mut trial, watch);
        ((), trial.edits) = self.tidily(owner, &ground.path, run)?;
        Ok(trial)
    }

    fn run_gates(
        &self,
        judged: &Judged,
        ground: &Ground,
        trial: &mut Trial,
        watch: &Watch,
    ) -> Result<()> {
        let (facts, config) = (&judged.review.facts, &judged.settings.config);
        let run = |what, command: &str, timeout, runner| match &ground.failed_setup {
            Some(setup) => {
                let exit = Exit::NotStarted(format!("the setup command {}", setup.outcome()));
                Ok(Run {
                    exit,
                    ..setup.clone()
                })
            }
            None => self.run(what, command, &ground.path, timeout, runner, watch),
        };
        if let Some(command) = &trial.gates.check {
            let runner = config
                .runner()
                .filter(|_| config.accept_check_in_container());
            let run = run(
                "the accept check",
                command,
                config.accept_check_timeout(),
                runner,
            )?;
            let refuses = !run.passed() && !facts.lifts(WayOut::AllowBroken);
            let (head, tree) = (trial.head.clone(), trial.tree.clone());
            let record = CheckRecord {
                run,
                check_in: facts.check_in,
                fresh: ground.scratch.is_some(),
                head,
                tree,
            };
            self.note(&facts.task, Event::Checked(record.clone()))?;
            trial.check = Some(record);
            if refuses {
                return Ok(());
            }
        }
        for command in &trial.gates.pre_accept {
            let run = run(
                "pre_accept",
                command,
                config.pre_accept_timeout(),
                config.runner(),
            )?;
            if !run.passed() {
                trial.failed_pre_accept = Some(run);
                break;
            }
        }
        Ok(())
    }

    fn ground(
        &self,
        task: &Task,
        facts: &Facts,
        merging: &Merging,
        config: &Config,
        watch: &Watch,
    ) -> Result<Ground> {
        let (worktrees, head) = (&self.ports.worktrees, &merging.span.head);
        let own = facts.workplace.as_ref().filter(|place| {
            let left_behind = !place.is_clean() && facts.lifts(WayOut::LeaveUncommitted);
            facts.check_in == CheckIn::Worktree && place.astray.is_none() && !left_behind
        });
        if let Some(place) = own {
            let tree = match place.is_clean() {
                true => merging.prospect.head_tree.clone(),
                false => {
                    self.snapshot(task, &place.path, true, Scrutiny::Quick)?
                        .tree
                }
            };
            return Ok(Ground {
                path: place.path.clone(),
                tree,
                scratch: None,
                failed_setup: None,
            });
        }
        watch.tell(Progress::Step("Making a fresh checkout"));
        let (commit, tree) = match facts.check_in {
            CheckIn::Merge => {
                let tree = self
                    .merged_tree(&merging.upstream, head, &merging.prospect)?
                    .tree;
                let (parents, message) = (
                    [merging.upstream.tip.clone(), head.clone()],
                    format!("Merge task {} to check it", task.code),
                );
                (
                    self.ports.git.commit(NewCommit {
                        tree: &tree,
                        parents: &parents,
                        message: &message,
                        published: false,
                    })?,
                    tree,
                )
            }
            CheckIn::Worktree => (head.clone(), merging.prospect.head_tree.clone()),
        };
        let scratch = worktrees.scratch(&commit, config.worktrees_dir())?;
        let path = scratch.path().to_owned();
        self.copy_into(&path, config)?;
        let failed_setup = self.set_up(&path, config, watch)?;
        Ok(Ground {
            path,
            tree,
            scratch: Some(scratch),
            failed_setup,
        })
    }
}
