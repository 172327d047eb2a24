//! `lazy show`

use lazy_core::Status;
use lazy_core::internal::frontend::{Review, json, markdown_body};

use crate::session::{Session, TaskArg};
use crate::ui::failure::Outcome;
use crate::ui::styled::Line;
use crate::ui::{Page, Ui, report};

/// Show a task's report, its walkthrough, and what blocks its accept
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    task: TaskArg,
    /// Print it as Markdown, for a pull request's body
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    let session = Session::open(ui)?;
    let (project, actor) = (&session.project, &session.actor);
    let review = session.read(&args.task, |code| {
        project.reviews().current_review(actor, code)
    })?;
    // The process is about to exit, and freeing a large review is slow.
    let mut review = std::mem::ManuallyDrop::new(review);
    if !args.json && !args.markdown {
        project.reviews().fold_if_known(&mut review.outline);
    }
    let links = project.reviews().jump_links(&review.outline)?;
    if args.json {
        project.reviews().mark_fetched(actor, &review.outline, None);
        return ui.json(&json::show(&review, &links));
    }
    if args.markdown {
        project.reviews().mark_fetched(actor, &review.outline, None);
        return ui.say(markdown_body::body(&review, &links));
    }
    project.reviews().mark_shown(actor, &review.outline);
    let earlier = project.reviews().reviewed_earlier(actor, &review.outline)?;
    ui.page(|page| {
        report::draw(page, &review, &links);
        next_steps(page, &review, earlier.is_some());
    })
}

fn next_steps(page: &mut Page, review: &Review, was_reviewed: bool) {
    let (task, total) = (&review.outline.task, review.reading.total());
    let is_reviewable = matches!(task.status(), Status::Parked | Status::Working);
    let Some(head) = review.outline.head().filter(|_| is_reviewable) else {
        return;
    };
    let code = &task.code;
    page.gap();
    if total.unread > 0 {
        let unread = if total.unread < total.hunks {
            " --unread"
        } else {
            ""
        };
        if was_reviewed {
            page.hint(format!(
                "See what is new since your review with `lazy diff {code} --full --since-review`."
            ));
        }
        page.hint(format!(
            "Read the code with `lazy review {code}` or `lazy diff {code} --full{unread}`."
        ));
    }
    if review.outline.in_queue().is_some() {
        return page.hint(format!(
            "`lazy queue` shows how it goes, and `lazy queue cancel {code}` takes it out."
        ));
    }
    if review.agent_can_fix_check() && task.status() == Status::Parked {
        page.hint(format!(
            "`lazy check {code}` runs the failed check again. To have the agent fix it:"
        ));
        return page.push(Line::verbatim(format!("lazy unblock {code}")));
    }
    page.hint(match review.verdict.passes() && !review.check_fails() {
        true => "To accept exactly what is shown here:",
        false => "Once nothing blocks it, to accept exactly what is shown here:",
    });
    page.push(Line::verbatim(format!(
        "lazy accept {code} --head {}",
        head.short()
    )));
}
