//! Reviews by an agent, unfinished answers, and what agents have spent, as styled lines.

use lazy_core::internal::frontend::{CommentId, Outline, Task};
use lazy_core::{Consultation, Ending};

use super::inbox::local_time;
use super::styled::{CYAN, DIM, Line, PLAIN, RED, line};
use super::{Page, Prose};

/// The last review by each agent.
pub fn section(page: &mut Page, outline: &Outline) {
    let reviews = outline.task.latest_reviews();
    if !reviews.is_empty() {
        page.section("Second opinion", |page| {
            for it in reviews {
                page.gap();
                review(page, outline, it);
            }
        });
    }
}

pub fn review(page: &mut Page, outline: &Outline, review: &Consultation) {
    let spent = review.ending().map(|_| line(review.spent(), DIM));
    let is_old = outline
        .head()
        .is_some_and(|head| head.as_str() != review.head());
    let age = is_old.then(|| line("the task has changed since", DIM));
    let facts = [Some(state(review)), age, spent];
    page.say(Line::dotted(facts.into_iter().flatten()));
    if review.ending() == Some(Ending::Done) {
        (review.message().into_iter()).for_each(|text| Prose::new(outline).text(page, text));
    }
    review.cause().into_iter().for_each(|it| page.message(it));
}

/// The answer in this thread that is under way, or that was cut short.
pub fn unfinished_answer(page: &mut Page, task: &Task, thread: CommentId) {
    let answer = task.answer_to(thread);
    let Some(answer) = answer.filter(|it| it.ending() != Some(Ending::Done)) else {
        return;
    };
    page.push(line("↳ ", DIM).join(state(answer)));
    page.indent(|page| {
        let words = answer
            .message()
            .into_iter()
            .flat_map(|it| it.trim().lines());
        words.for_each(|text| page.say(line(text, PLAIN)));
        answer.cause().into_iter().for_each(|it| page.message(it));
    });
}

fn state(consultation: &Consultation) -> Line {
    let style = match consultation.ending() {
        None => CYAN,
        Some(Ending::Failed) => RED,
        Some(_) => PLAIN,
    };
    let summary = consultation.summary();
    match consultation.retry_at {
        Some(at) => line(format!("{summary} until {}", local_time(at)), style),
        None => line(summary, style),
    }
}

pub fn how_to_keep(page: &mut Page, task: &Task) {
    if let Some(first) = task
        .suggested_comments()
        .next()
        .filter(|_| task.end.is_none())
    {
        let (code, id) = (&task.code, first.id);
        page.gap();
        page.hint(format!(
            "`lazy comments {code} --keep {id}` queues a suggested comment for the agent, and `--dismiss` dismisses it."
        ));
    }
}

/// `2 turns: 4m 10s, 52k tokens, $0.41 · 1 review: ...`
pub fn spending(page: &mut Page, task: &Task) {
    let spending = task.spending();
    if spending.total().is_notable() || !task.consultations.is_empty() {
        let parts = spending.parts().into_iter();
        let parts = parts.map(|(label, spent)| line(format!("{label}: {spent}"), DIM).unbroken());
        page.say(Line::dotted(parts));
    }
}
