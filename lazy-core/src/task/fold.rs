//! From a task's events to its state.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Consent, Decision, Delivery, Event, QueueState, Raised, Reason, Record, Task, Turn, TurnEvent,
    TurnReport, Who,
};
use crate::base::{RaisedId, TaskCode, Time};
use crate::check::Checks;

impl Task {
    /// `None` unless `records` start with the task's creation.
    pub fn fold(code: TaskCode, records: &[Record]) -> Option<Self> {
        let (first, rest) = records.split_first()?;
        let Event::Created {
            brief,
            parent,
            target,
            reviewer,
        } = first.event.clone()
        else {
            return None;
        };
        let mut task = Self {
            code,
            version: 1,
            brief,
            created_by: first.by.clone(),
            created_at: first.at,
            updated_at: first.at,
            parent,
            target,
            reviewer,
            branch: None,
            fork: None,
            taken_in: Vec::new(),
            heads: Vec::new(),
            worktree: None,
            set_up: false,
            copied: BTreeSet::new(),
            generated: BTreeMap::new(),
            turns: Vec::new(),
            rounds: Default::default(),
            head_after_turn: None,
            reviewed: false,
            walkthrough: None,
            screenshots: Vec::new(),
            refused: None,
            artifacts: BTreeMap::new(),
            given: BTreeSet::new(),
            raised: Vec::new(),
            comments: Vec::new(),
            comments_made: 0,
            consultations: Vec::new(),
            protected_reasons: BTreeMap::new(),
            maintain_reasons: BTreeMap::new(),
            approvals: BTreeMap::new(),
            approved_secrets: BTreeMap::new(),
            sign_offs: BTreeMap::new(),
            owners: BTreeMap::new(),
            checks: Checks::default(),
            evidence: None,
            dismissed: Default::default(),
            landings: Vec::new(),
            reverts: None,
            reverted_by: Vec::new(),
            pull_request: None,
            shared_head: None,
            foreign_code: None,
            queue: QueueState::default(),
            end: None,
            ended_at: None,
            kept: None,
            restoring: None,
            needs_cleanup: false,
        };
        rest.iter().for_each(|record| task.apply(record));
        Some(task)
    }

    /// Applies one event to the state.
    pub fn apply(&mut self, record: &Record) {
        let (by, at) = (record.by.clone(), record.at);
        self.version += 1;
        self.updated_at = at;
        self.reviewed |= matches!(
            record.event,
            Event::Commented { .. }
                | Event::Decided { .. }
                | Event::Approved { .. }
                | Event::SecretsApproved { .. }
                | Event::SignedOff { .. }
                | Event::Reopened
        );
        self.queue.apply(&self.code, record);
        match record.event.clone() {
            Event::Created { .. } | Event::Queue(_) => {}
            Event::Branched {
                branch,
                fork,
                taken_in,
            } => {
                (self.branch, self.fork, self.taken_in) = (Some(branch), Some(fork), taken_in);
            }
            Event::WorktreeMade(path) => {
                (self.worktree, self.set_up) = (Some(path), false);
                // Generated files that are restored from the trash still do not count as the task's
                // work.
                if self.restoring.is_none() {
                    (self.copied, self.generated) = Default::default();
                }
            }
            Event::WorktreeMoved(path) => self.worktree = path,
            Event::Copied(paths) => self.copied.extend(paths),
            Event::FilesGenerated(generated) => self.generated = generated,
            Event::SetUp => self.set_up = true,
            Event::PullRequest(event) => self.apply_to_pull(event, at),
            Event::HeadSeen(head) => {
                self.heads.retain(|seen| *seen != head);
                self.heads.push(head);
            }
            Event::Synced(tip) => {
                self.taken_in.retain(|earlier| *earlier != tip);
                self.taken_in.push(tip);
            }
            Event::Retargeted {
                parent,
                target,
                reviewer,
                fork,
                taken_in,
            } => {
                (self.parent, self.target, self.reviewer) = (parent, target, reviewer);
                (self.fork, self.taken_in) = (fork, taken_in);
            }
            Event::AgentChanged { agent, model } => {
                (self.brief.agent, self.brief.model) = (agent, model);
            }
            Event::Turn(event) => self.apply_to_turn(self.turns.len(), &event, at),
            Event::InTurn(number, event) => self.apply_to_turn(number, &event, at),
            Event::Reported {
                sections,
                images,
                raised,
                walkthrough,
                screenshots,
                refused,
                version,
            } => {
                let number = self.turns.len();
                if let Some(turn) = self.turns.last_mut() {
                    turn.report = Some(TurnReport {
                        sections,
                        images,
                        raised,
                        version,
                    });
                }
                if walkthrough.is_some() {
                    self.walkthrough = walkthrough;
                    // Keep the refusal for the rest of its turn, so that a walkthrough that was cut
                    // to fit is labelled.
                    self.refused.take_if(|(_, turn)| *turn < number);
                }
                if let Some(cap) = refused {
                    self.refused = Some((cap, number));
                }
                if let Some(screenshots) = screenshots {
                    self.screenshots = screenshots;
                }
            }
            Event::ArtifactAdded(artifact) => {
                match matches!(&by, Who::Agent(agent) if *agent == self.code) {
                    true => self.given.remove(&artifact.name),
                    false => self.given.insert(artifact.name.clone()),
                };
                self.artifacts.insert(artifact.name.clone(), artifact);
            }
            Event::ArtifactRemoved(name) => {
                self.artifacts.remove(&name);
            }
            Event::Raised(item) => {
                let id = RaisedId(self.raised.len() + 1);
                self.raised.push(Raised {
                    id,
                    item,
                    decision: None,
                });
            }
            Event::Decided { item, ruling, text } => {
                if let Some(raised) = numbered(&mut self.raised, item.0) {
                    raised.decision = Some(Decision {
                        ruling,
                        text,
                        by,
                        at,
                        delivery: Delivery::Queued,
                    });
                }
            }
            Event::Commented { body, anchor } => self.add_comment(by, at, body, anchor),
            Event::Suggested {
                body,
                anchor,
                severity,
            } => self.add_suggested((by, at), body, anchor, severity),
            Event::Asked {
                body,
                anchor,
                thread,
            } => self.add_question((by, at), body, anchor, thread),
            Event::Consultation(event) => self.apply_to_consultation(event, at),
            Event::Delivered {
                comments,
                items,
                as_of,
            } => {
                self.deliver_comments(&comments, as_of.unwrap_or(self.version));
                self.deliver_decisions(&items);
            }
            Event::Replied { comment, body } => self.add_reply(comment, by, at, body),
            Event::Thread(event) => self.apply_to_thread(event, by),
            Event::Resolved(comment) => {
                if let Some(comment) = self.comment_mut(comment) {
                    comment.resolved_by = Some(by);
                }
            }
            Event::ProtectedJustified {
                path,
                digest,
                reason,
            } => {
                self.protected_reasons.insert(
                    path,
                    Reason {
                        digest,
                        text: reason,
                    },
                );
            }
            Event::MaintainJustified { group, reason } => {
                self.maintain_reasons.insert(group, reason);
            }
            Event::Approved { path, digest } => {
                self.approvals.insert(path, Consent { by, at, digest });
            }
            Event::Unapproved(path) => {
                self.approvals.remove(&path);
            }
            Event::SecretsApproved { digests, .. } => {
                let approvals = digests.into_iter().map(|digest| (digest, by.clone()));
                self.approved_secrets.extend(approvals);
            }
            Event::SecretsUnapproved { digests, .. } => {
                for digest in &digests {
                    self.approved_secrets.remove(digest);
                }
            }
            Event::SignedOff { region, digest } => {
                self.unsign(region, &by).push(Consent { by, at, digest });
            }
            Event::Unsigned { region } => {
                self.unsign(region, &by);
            }
            Event::OwnerSet { region, owner } => {
                self.owners.remove(&region);
                self.owners.extend(owner.map(|owner| (region, owner)));
            }
            Event::Evidence(evidence) => self.evidence = Some(evidence),
            Event::AlertDismissed { places, .. } => {
                (self.dismissed).extend(places.into_iter().map(|place| (place, by.clone())));
            }
            Event::AlertRestored { places, .. } => {
                places
                    .iter()
                    .for_each(|place| _ = self.dismissed.remove(place));
            }
            Event::Checked(check) => {
                if let Some(turn) = self.turns.last_mut().filter(|turn| turn.is_running()) {
                    turn.check_passed = Some(check.run.passed());
                }
                self.checks.add(check);
            }
            Event::LandingRecorded(id) => self.landings.push(id),
            Event::Ended(end) => {
                (self.end, self.ended_at) = (Some(end), Some(at));
                // Saved work that was never restored must still be restored by the next reopen.
                if self.restoring.take().is_none() || self.worktree.is_some() {
                    self.kept = None;
                }
                self.needs_cleanup = self.branch.is_some();
            }
            Event::Restoring(restoring) => self.restoring = Some(restoring),
            Event::Reverts(task) => self.reverts = Some(task),
            Event::RevertedBy(task) => self.reverted_by.push(task),
            Event::Restored => self.restoring = None,
            Event::Kept(kept) => self.kept = Some(kept),
            Event::CleanedUp { worktree_stays } => {
                self.needs_cleanup = false;
                self.worktree.take_if(|_| !worktree_stays);
            }
            Event::Reopened => (self.end, self.ended_at, self.needs_cleanup) = (None, None, false),
        }
        self.apply_to_rounds(&record.event);
    }

    fn apply_to_turn(&mut self, number: usize, event: &TurnEvent, at: Time) {
        Turn::apply(&mut self.turns, number, event, at);
        match event {
            TurnEvent::Opened { .. } => self.reviewed = false,
            TurnEvent::Ended { ending, .. } if ending.is_abnormal() => {
                self.head_after_turn = self.head_or_last_seen(None).cloned();
                self.requeue(number);
            }
            _ => {}
        }
    }

    fn deliver_decisions(&mut self, items: &[RaisedId]) {
        let delivery = Delivery::Delivered(self.turns.len());
        for id in items {
            if let Some(Raised {
                decision: Some(decision),
                ..
            }) = numbered(&mut self.raised, id.0)
            {
                decision.delivery = delivery;
            }
        }
    }

    /// Queues the feedback that was delivered to this turn again.
    fn requeue(&mut self, turn: usize) {
        let lost = Delivery::Delivered(turn);
        self.requeue_comments(turn);
        let decisions = self
            .raised
            .iter_mut()
            .filter_map(|raised| raised.decision.as_mut());
        for delivery in decisions.map(|decision| &mut decision.delivery) {
            if *delivery == lost {
                *delivery = Delivery::Queued;
            }
        }
    }

    /// Removes a person's sign-off, and returns the region's remaining ones.
    fn unsign(&mut self, region: Option<String>, by: &Who) -> &mut Vec<Consent> {
        let sign_offs = self.sign_offs.entry(region).or_default();
        sign_offs.retain(|earlier| !earlier.by.is(by));
        sign_offs
    }
}

/// The item with this 1-based number.
fn numbered<T>(items: &mut [T], number: usize) -> Option<&mut T> {
    items.get_mut(number.checked_sub(1)?)
}
