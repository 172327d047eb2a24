//! A git hook's refusal of a commit.

use super::{Blocker, Facts};
use crate::check::Run;
use crate::task::Override;

/// A hook that did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookFailure {
    pub hook: &'static str,
    pub run: Run,
    pub in_container: bool,
}

impl std::fmt::Display for HookFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (hook, run) = (self.hook, &self.run);
        let (outcome, transcript) = (run.outcome(), run.transcript());
        write!(f, "Git's {hook} hook {outcome}.\n\n{transcript}")?;
        if self.in_container {
            f.write_str(
                "\n\nIt ran in the container, so the image must have the tools that it calls.",
            )?;
        }
        Ok(())
    }
}

pub(super) fn refusal(facts: &Facts) -> Option<Blocker> {
    let (failure, task) = (facts.failed_hook.as_ref()?, &facts.task);
    let fix = "Fix what it names, and re-run the accept.";
    let command = facts.command_with(Override::NoVerify);
    let reword = match failure.hook == "commit-msg" {
        true => " `--subject TEXT` gives the commit another subject than the task's goal.",
        false => "",
    };
    let terminal = format!("{fix}{reword} To merge without this hook:\n\n  {command}");
    let elsewhere = format!("{fix} Skipping a hook takes a person at a terminal.");
    Some(Blocker::new(
        "hook-refused",
        format!("A hook refused the merge of task {task}. {failure}"),
        facts.remedy(terminal, &elsewhere, &elsewhere),
    ))
}
