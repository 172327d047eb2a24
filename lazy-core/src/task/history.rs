//! Which of a branch's commits are the task's own, and which came from its target.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::diff::ObjectId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    /// The author date, in seconds since the Unix epoch. A rebase keeps this.
    pub authored: u64,
    pub subject: String,
}

/// One reflog entry of a branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReflogEntry {
    /// Where the branch moved to.
    pub id: ObjectId,
    /// When, in seconds since the Unix epoch.
    pub seconds: u64,
    pub message: String,
}

impl ReflogEntry {
    fn starts_with(&self, commands: &[&str]) -> bool {
        (commands.iter()).any(|command| self.message.starts_with(command))
    }

    /// Whether the move is sure to have kept every commit that the branch had.
    fn is_forward(&self) -> bool {
        let adding = [
            "commit:",
            "commit (m",
            "merge ",
            "cherry-pick",
            "revert",
            "lazy: merge",
        ];
        self.starts_with(&adding) || self.is_fast_forward()
    }

    fn is_fast_forward(&self) -> bool {
        self.message.ends_with(": Fast-forward")
    }

    /// Whether the commit was made on this branch.
    pub(crate) fn is_made_here(&self) -> bool {
        self.is_new_work() && !self.starts_with(&["pull", "clone", "rebase"])
    }

    /// Whether the commit was made on this branch or pulled, and not taken from another branch.
    fn is_new_work(&self) -> bool {
        let making = [
            "commit",
            "cherry-pick",
            "revert",
            "am",
            "rebase",
            "lazy: merge",
        ];
        self.starts_with(&making)
            || self.starts_with(&["pull", "clone"])
            || (self.starts_with(&["merge "]) && !self.is_fast_forward())
    }
}

/// The reflogs of a task's branch and of its target, each newest first.
#[derive(Debug, Default)]
pub(crate) struct Reflogs {
    pub branch: Vec<ReflogEntry>,
    pub target: Vec<ReflogEntry>,
}

impl Reflogs {
    /// The target's earlier tips that a reset, an amend or a rebase may have left behind.
    pub fn replaced_tips(&self) -> impl Iterator<Item = &ObjectId> {
        let moves = self.target.windows(2).filter(|pair| !pair[0].is_forward());
        moves.map(|pair| &pair[1].id)
    }

    /// The branch's heads that it did not get from the target. When in doubt, a head counts as the
    /// task's own, because a commit wrongly attributed to the target would vanish from the change.
    pub fn own_heads(&self) -> impl Iterator<Item = &ObjectId> {
        // The oldest entry of a commit replaces the later ones.
        let arrivals: HashMap<_, _> = self.target.iter().map(|entry| (&entry.id, entry)).collect();
        let is_own = move |entry: &&ReflogEntry| {
            let arrival = arrivals.get(&entry.id);
            entry.starts_with(&["commit"]) || !arrival.is_some_and(|entry| entry.is_new_work())
        };
        self.branch.iter().filter(is_own).map(|entry| &entry.id)
    }

    /// The heads that were put on the branch on purpose, although the target was reset to before
    /// them: the branch got them after the reset, or had no other commits until then.
    fn taken_from_target(&self, graph: &Graph) -> Vec<&ObjectId> {
        let is_reset = |entry: &ReflogEntry| entry.starts_with(&["reset", "branch"]);
        let mut taken = Vec::new();
        for pair in self.target.windows(2).filter(|pair| is_reset(&pair[0])) {
            let (reset_at, dropped) = (pair[0].seconds, graph.ancestors([&pair[1].id]));
            let is_later = |entry: &&ReflogEntry| {
                entry.seconds > reset_at
                    || (entry.seconds == reset_at && entry.starts_with(&["reset"]))
            };
            let first = self.branch.split_last();
            let first =
                first.filter(|(_, rest)| rest.iter().all(|entry| entry.seconds >= reset_at));
            let entries = self
                .branch
                .iter()
                .filter(is_later)
                .chain(first.map(|(first, _)| first));
            taken.extend(
                entries
                    .map(|entry| &entry.id)
                    .filter(|id| dropped.contains(id)),
            );
        }
        taken
    }
}

/// A part of the history, with each commit before its parents.
pub(crate) struct Graph(pub Vec<Commit>);

type Ids<'a> = HashSet<&'a ObjectId>;

impl Graph {
    /// The commits reachable from `tips`, including the tips.
    pub fn ancestors<'a>(&self, tips: impl IntoIterator<Item = &'a ObjectId>) -> Ids<'_> {
        let tips: Ids<'_> = tips.into_iter().collect();
        let (mut parents, mut found) = (Ids::new(), Ids::new());
        for commit in &self.0 {
            if tips.contains(&commit.id) || parents.contains(&commit.id) {
                parents.extend(&commit.parents);
                found.insert(&commit.id);
            }
        }
        found
    }

    /// The commits from which one of `roots` is reachable, including the roots.
    pub fn descendants<'a>(&self, roots: impl IntoIterator<Item = &'a ObjectId>) -> Ids<'_> {
        let roots: Ids<'_> = roots.into_iter().collect();
        let mut found = Ids::new();
        for commit in self.0.iter().rev() {
            if roots.contains(&commit.id) || commit.parents.iter().any(|id| found.contains(id)) {
                found.insert(&commit.id);
            }
        }
        found
    }

    /// The commits that pass `test` and are not the parent of another commit that passes.
    pub fn newest(&self, test: impl Fn(&ObjectId) -> bool) -> Vec<ObjectId> {
        let commits = self.0.iter().filter(|commit| test(&commit.id));
        let parents: Ids<'_> = commits.clone().flat_map(|commit| &commit.parents).collect();
        let newest = commits.filter(|commit| !parents.contains(&commit.id));
        newest.map(|commit| commit.id.clone()).collect()
    }

    /// The oldest commits of `head` that look like copies, made by a rebase, of commits reachable
    /// from `absorbed`. Each comes with its original, and the oldest is first.
    pub fn copies<'a>(&'a self, head: &'a ObjectId, absorbed: &[ObjectId]) -> Vec<[&'a Commit; 2]> {
        let (in_head, recorded) = (self.ancestors([head]), self.ancestors(absorbed));
        let originals: HashMap<_, _> = (self.0.iter())
            .filter(|commit| recorded.contains(&commit.id) && !in_head.contains(&commit.id))
            .map(|commit| ((commit.authored, &commit.subject), commit))
            .collect();
        let oldest_first = self.first_parents(head).into_iter().rev();
        let pairs = oldest_first.map_while(|copy| {
            let pair = [copy, *originals.get(&(copy.authored, &copy.subject))?];
            pair.iter().all(|it| it.parents.len() == 1).then_some(pair)
        });
        pairs.collect()
    }

    /// `tip`, its first parent, and so on.
    pub fn first_parents<'a>(&'a self, tip: &'a ObjectId) -> Vec<&'a Commit> {
        let mut next = Some(tip);
        let is_next = |commit: &&'a Commit| {
            let is_next = next == Some(&commit.id);
            if is_next {
                next = commit.parents.first();
            }
            is_next
        };
        self.0.iter().filter(is_next).collect()
    }
}

/// The commits that a head has and its target lacks, although they are not the task's work. Each
/// implies its ancestors too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Inherited {
    /// Commits that the target once had, and then dropped or squashed.
    pub dropped: Vec<ObjectId>,
    /// Those of `dropped` that lazy has no record of, because they reached the branch through plain
    /// git.
    pub unrecorded: Vec<ObjectId>,
    /// A commit of the remote branch that the target tracks.
    pub incoming: Option<ObjectId>,
}

impl Inherited {
    /// `graph` has every commit that is reachable from the other arguments but not from the
    /// target's tip. `absorbed` are the commits that lazy saw on the target, and `copies` are their
    /// rebased copies.
    pub fn find(
        graph: &Graph,
        head: &ObjectId,
        absorbed: &[ObjectId],
        copies: &[ObjectId],
        remote_tip: Option<&ObjectId>,
        reflogs: &Reflogs,
    ) -> Self {
        let (in_head, recorded) = (graph.ancestors([head]), graph.ancestors(absorbed));
        let on_remote = graph.ancestors(remote_tip);
        // An earlier tip that contains the task's own work was a merge of this task, since undone.
        let merged = graph.descendants(reflogs.own_heads().filter(|id| !recorded.contains(id)));
        let earlier_tips = (reflogs.target.iter().map(|entry| &entry.id))
            .filter(|id| !merged.contains(id) && !reflogs.branch.is_empty());
        let (once_had, moved) = (
            graph.ancestors(earlier_tips),
            graph.ancestors(reflogs.taken_from_target(graph)),
        );
        let dropped = graph.newest(|id| {
            let by_reflog = once_had.contains(id) && !moved.contains(id) && !on_remote.contains(id);
            in_head.contains(id) && (recorded.contains(id) || copies.contains(id) || by_reflog)
        });

        let made_here = reflogs
            .branch
            .iter()
            .filter(|entry| entry.starts_with(&["commit"]));
        let pushed = graph.descendants(made_here.map(|entry| &entry.id));
        let incoming = graph
            .newest(|id| in_head.contains(id) && on_remote.contains(id) && !pushed.contains(id));
        let unrecorded = dropped.iter().filter(|id| !recorded.contains(id));
        Self {
            unrecorded: unrecorded.cloned().collect(),
            // The remote's commits could not land without the dropped ones below them.
            incoming: incoming.into_iter().find(|_| dropped.is_empty()),
            dropped,
        }
    }
}
