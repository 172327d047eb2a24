//! The JSON that `--json` prints and the MCP tools return. Scripts rely on these names.

use serde_json::{Value, json};

use super::{InboxRow, JumpLinks, PlacedComment, Region, ReportHistory, Review, SignOff};
use crate::base::TaskCode;
use crate::check::{CheckRecord, Exit};
use crate::diff::Side;
use crate::report::{ImageKind, NO_BEHAVIOR_CHANGE};
use crate::task::{Artifact, Raised, Ruling, Task, Turn};

pub fn list(rows: &[InboxRow]) -> Value {
    let row = |row: &InboxRow| {
        let (task, summary) = (
            &row.task,
            row.summary
                .as_ref()
                .and_then(|summary| summary.as_ref().ok()),
        );
        json!({
            "code": task.code,
            "goal": task.goal,
            "status": task.status,
            "inbox": row.bucket,
            "branch": task.branch,
            "target": task.target,
            "parent": task.parent,
            "reviewer": task.reviewer,
            "headline": task.headline,
            "blocking": task.blocking,
            "files": summary.map(|summary| summary.tally.files),
            "unread": summary.map(|summary| summary.tally.unread),
            "conflicts": summary.map(|summary| summary.conflicts),
            "check_passed": row.check_passed(),
            "problem": row.summary.as_ref().and_then(|summary| summary.as_ref().err()),
        })
    };
    json!({ "tasks": rows.iter().map(row).collect::<Value>() })
}

/// What `create` and `link` answer.
pub fn task(task: &Task) -> Value {
    json!({
        "code": task.code,
        "goal": task.brief.goal,
        "status": task.status(),
        "branch": task.branch_name(),
        "target": task.target,
        "parent": task.parent,
        "reviewer": task.reviewer,
    })
}

pub fn show(review: &Review, links: &JumpLinks) -> Value {
    let (outline, reports) = (&review.outline, ReportHistory::of(&review.outline.task));
    let report = reports.report.as_ref().map(|report| {
        let sections = report
            .sections
            .iter()
            .map(|p| json!({ "kind": p.kind, "body": p.body }));
        let links = links.iter().map(|(name, place)| {
            let entry = outline.entry(place.file);
            let path = entry
                .old_path
                .as_ref()
                .filter(|_| place.side == Side::Old)
                .unwrap_or(&entry.path);
            json!({ "name": name, "path": path, "line": place.line, "side": place.side })
        });
        json!({
            "sections": sections.collect::<Value>(),
            "turn": report.turn,
            "outdated": outline.outdates(report.version.as_ref()),
            "note": report.no_behavior_change.then_some(NO_BEHAVIOR_CHANGE),
            "raised_item_ids": report.raised.iter().map(ToString::to_string).collect::<Value>(),
            "links": links.collect::<Value>(),
        })
    });
    let protected = review.protected.iter().map(|file| {
        json!({ "path": file.path(), "approved": file.approved_by.is_some(), "reason": file.reason })
    });
    let secrets = review.secrets.iter().flat_map(|file| &file.secrets).map(|it| {
        let approved = outline.task.approved_secrets.contains_key(&it.digest);
        json!({ "commit": it.commit, "path": it.path, "line": it.line, "kind": it.kind, "approved": approved })
    });
    let maintained = (review.maintained.iter()).map(
        |group| json!({ "title": group.title, "touched": group.touched, "reason": group.reason }),
    );
    let screenshots = (outline.task.screenshots.iter())
        .map(|image| json!({ "artifact": image.artifact, "caption": image.caption }));
    let outdated = (outline.task.screenshots.iter())
        .filter(|image| outline.outdates(image.version.as_ref()))
        .map(|image| image.artifact.as_str());
    let uncommitted: Vec<_> = review
        .worktree_status
        .iter()
        .flat_map(|place| place.uncommitted.paths())
        .collect();
    let rest = json!({
        "prompt": outline.task.brief.prompt,
        "head": outline.head(),
        "base": outline.range.as_ref().map(|range| &range.base),
        "commit": outline.task.landed().map(|landed| &landed.commit),
        "worktree": review.worktree_status.as_ref().map(|place| &place.path).or(outline.task.worktree.as_ref()),
        "uncommitted": uncommitted,
        "comments": review.comments.iter().map(comment).collect::<Value>(),
        "raised": outline.task.raised.iter().map(|item| raised(&outline.task.code, item)).collect::<Value>(),
        "blockers": review.verdict.blockers(),
        "notices": review.verdict.notices(),
        "notes": review.notes,
        "findings": review.findings(),
        "report": report,
        "final_message": reports.final_message,
        "screenshots": screenshots.collect::<Value>(),
        "outdated_screenshots": outdated.collect::<Value>(),
        "protected": protected.collect::<Value>(),
        "secrets": secrets.collect::<Value>(),
        "maintained": maintained.collect::<Value>(),
        "reverted": review.reverted(),
        "check": outline.task.check.as_ref().map(|record| check(record, review.check_is_current)),
        "size": review.reading.total(),
        "turns": outline.task.turns.iter().map(turn).collect::<Value>(),
    });
    let mut shown = task(&outline.task);
    if let (Value::Object(fields), Value::Object(rest)) = (&mut shown, rest) {
        fields.extend(rest);
    }
    shown
}

pub fn turn(turn: &Turn) -> Value {
    json!({
        "number": turn.number,
        "ending": turn.ending,
        "steps": turn.steps.iter().map(|record| record.step.as_str()).collect::<Value>(),
        "cause": turn.cause,
        "note": turn.note,
        "elapsed_ms": turn.elapsed().map(|elapsed| elapsed.as_millis() as u64),
        "usage": turn.usage().map(|usage| json!({
            "input_tokens": usage.input_tokens,
            "cached_tokens": usage.cached_tokens,
            "output_tokens": usage.output_tokens,
            "cost_usd": usage.cost_usd(),
        })),
        "post_turn": turn.post_turn.as_ref().map(|run| json!({
            "command": run.command,
            "passed": run.passed(),
            "outcome": run.outcome(),
            "elapsed_ms": run.millis,
            "last_lines": run.last_lines(),
        })),
    })
}

/// What `wait` answers: where a task stands after its last turn.
pub fn progress(task: &Task) -> Value {
    let last = task.turns.last();
    json!({
        "code": task.code,
        "status": task.status(),
        "ending": last.and_then(|turn| turn.ending),
        "turn": last.map(turn),
        "blocking": task.blocking_items().map(|item| raised(&task.code, item)).collect::<Value>(),
        "final_message": last.and_then(Turn::final_message),
    })
}

/// `current` is whether it ran on the task's present tree. Its output is left out.
pub fn check(record: &CheckRecord, current: bool) -> Value {
    let run = &record.run;
    json!({
        "command": run.command,
        "passed": run.passed(),
        "exit_code": if let Exit::Code(code) = run.exit { Some(code) } else { None },
        "timed_out": run.exit == Exit::TimedOut,
        "elapsed_ms": run.millis,
        "check_in": record.check_in,
        "head": record.head,
        "current": current,
    })
}

/// All regions, or `only` one.
pub fn regions(review: &Review, only: Option<&Region>) -> Value {
    let (outline, reading) = (&review.outline, &review.reading);
    let sign_off =
        |given: &SignOff| json!({ "by": given.by.to_string(), "current": given.current });
    let region = |region: &Region| {
        let sign_offs = reading.sign_offs(outline, Some(region));
        json!({
            "id": region.id,
            "title": region.title,
            "tier": region.tier,
            "summary": region.summary,
            "note": region.note,
            "files": region.files.iter().map(|&file| &outline.entry(file).path).collect::<Vec<_>>(),
            "size": reading.tally(&region.files),
            "owner": outline.task.owners.get(&region.id),
            "sign_off": sign_offs.first().map(sign_off),
            "sign_offs": sign_offs.iter().map(sign_off).collect::<Value>(),
        })
    };
    let listed = only.map_or(&outline.regions.list[..], std::slice::from_ref);
    let mut notes = review.region_notes();
    notes.extend(listed.iter().filter_map(|region| region.note.clone()));
    json!({
        "source": outline.regions.source,
        "file_count": outline.change.len(),
        "outdated": review.outdated,
        "notes": notes,
        "sign_off": reading.sign_offs(outline, None).first().map(sign_off),
        "regions": listed.iter().map(region).collect::<Value>(),
    })
}

/// The counts of `files`. `region` is the one that they are scoped to.
pub fn diff(review: &Review, files: &[usize], region: Option<&Region>) -> Value {
    let file = |&file: &usize| {
        let (entry, tally) = (review.outline.entry(file), review.reading.tally(&[file]));
        json!({
            "path": entry.path,
            "old_path": entry.old_path,
            "status": entry.status(),
            "added": tally.added,
            "removed": tally.removed,
            "hunks": tally.hunks,
            "unread": tally.unread,
            "notes": super::describe(entry, &review.reading.files[file].summary),
        })
    };
    json!({
        "region": region.map(|region| &region.id),
        "uncommitted": review.worktree_status.iter().flat_map(|place| place.uncommitted.paths()).collect::<Vec<_>>(),
        "files": files.iter().map(file).collect::<Value>(),
    })
}

pub fn comment(placed: &PlacedComment) -> Value {
    let (comment, lines) = (&placed.comment, placed.lines());
    let replies = comment
        .replies
        .iter()
        .map(|reply| json!({ "by": reply.by.to_string(), "body": reply.body }));
    json!({
        "id": comment.id.to_string(),
        "by": comment.by.to_string(),
        "status": comment.status().as_str(),
        "body": comment.body,
        "file": lines.map(|(path, ..)| path),
        "line": lines.map(|(_, start, _)| start),
        "end": lines.map(|(.., end)| end),
        "side": comment.anchor.as_ref().map(|anchor| anchor.side),
        "outdated": placed.is_outdated(),
        "quote": comment.anchor.as_ref().map(|anchor| &anchor.quote),
        "replies": replies.collect::<Value>(),
    })
}

pub fn raised(task: &TaskCode, raised: &Raised) -> Value {
    let (item, decision) = (&raised.item, raised.decision.as_ref());
    json!({
        "id": raised.id.to_string(),
        "task": task,
        "blocking": item.blocking,
        "status": raised.status(),
        "title": item.title,
        "content": item.content,
        "explanation": item.explanation,
        "options": item.options,
        "proposed_code": item.proposed_code,
        "proposed_prompt": item.proposed_prompt,
        "response": decision.and_then(|decision| decision.text.as_ref()),
        "decided_by": decision.map(|decision| decision.by.to_string()),
        "promoted_to": decision.and_then(|decision| match &decision.ruling {
            Ruling::Promoted(code) => Some(code),
            _ => None,
        }),
    })
}

pub fn artifact(artifact: &Artifact) -> Value {
    let image = match artifact.image {
        ImageKind::Raster(format) => Some(format.media_type()),
        ImageKind::Svg | ImageKind::Other => None,
    };
    json!({ "name": artifact.name, "size": artifact.size, "image": image })
}
