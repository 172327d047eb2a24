//! Files and regions as styled lines: how large each is, and how much of it is unread.

use lazy_core::internal::frontend::text::count;
use lazy_core::internal::frontend::{
    FileKind, FileStatus, Outline, Reading, Region, Review, Tally, ToRead, describe,
};

use super::styled::{BOLD, CYAN, DIM, GREEN, Line, PLAIN, RED, Subject, YELLOW, line};
use super::{Page, Prose, folds};

/// `+12 -3`.
pub fn lines(tally: &Tally) -> Line {
    let [added, removed] = sides(tally);
    added.add(" ", PLAIN).join(removed)
}

fn sides(tally: &Tally) -> [Line; 2] {
    let side = |sign, count: u64, style| {
        line(
            format!("{sign}{count}"),
            if count == 0 { DIM } else { style },
        )
    };
    [side('+', tally.added, GREEN), side('-', tally.removed, RED)]
}

/// `3 of 9 hunks unread`.
pub fn unread(tally: &Tally) -> Line {
    match (tally.unread, count(tally.hunks, "hunk")) {
        _ if tally.hunks == 0 => Line::default(),
        (0, _) => line("✓ read", GREEN),
        (unread, all) if unread == tally.hunks => line(format!("{all} unread"), YELLOW),
        (unread, all) => line(format!("{unread} of {all} unread"), YELLOW),
    }
}

/// `6/9`: how many hunks are read.
pub fn progress(tally: &Tally) -> Line {
    let style = if tally.unread == 0 { GREEN } else { PLAIN };
    line(
        format!("{}/{}", tally.hunks - tally.unread, tally.hunks),
        style,
    )
}

/// `2 files +12 -3 · 3 of 9 hunks unread`.
pub fn size(tally: &Tally) -> Line {
    let files = line(format!("{} ", count(tally.files, "file")), PLAIN);
    Line::dotted([files.join(lines(tally)), unread(tally)])
}

/// The lines to read in each file. Empty until the folds are known.
pub fn to_read(review: &Review) -> Vec<ToRead> {
    (review.outline.folds.as_ref()).map_or_else(Vec::new, |_| review.to_read())
}

/// A line for each of `files`, in columns.
pub fn files(
    outline: &Outline,
    reading: &Reading,
    to_read: &[ToRead],
    files: &[usize],
) -> Vec<Line> {
    let row = |&file: &usize| {
        let (entry, summary) = (outline.entry(file), &reading.files[file].summary);
        let tally = reading.tally(&[file]);
        let (letter, style) = match entry.status() {
            FileStatus::Added => ("A", GREEN),
            FileStatus::Deleted => ("D", RED),
            FileStatus::Modified => ("M", DIM),
            FileStatus::Renamed => ("R", CYAN),
        };
        let state = match tally.unread {
            0 => line("✓ read", GREEN),
            unread => line(format!("{unread} unread"), YELLOW),
        };
        let counted = matches!(summary.kind, FileKind::Text { .. });
        let mut notes = describe(entry, summary);
        notes.retain(|note| note != "new file" && note != "deleted file");
        let name = line(format!("{letter} "), style).add(&entry.path, PLAIN);
        let folded = to_read.get(file).map(folds::reasons);
        let alerts = (outline.folded(file)).map(|it| folds::alerts(&it.packages));
        let notes = notes.iter().map(|note| line(note, DIM));
        let notes = Line::dotted(notes.chain(folded).chain(alerts));
        let named = name
            .add("  ", PLAIN)
            .join(notes)
            .about(&Subject::Path(entry.path.clone()));
        // The path comes last, so that one long path does not push every count off the screen.
        let [added, removed] =
            sides(&tally).map(|side| if counted { side } else { Line::default() });
        vec![added, removed, state, named]
    };
    let mut page = Page::new(None);
    page.columns(files.iter().map(row).collect());
    page.lines
}

/// Who signed off `region`, or the whole change.
pub fn sign_offs(outline: &Outline, reading: &Reading, region: Option<&Region>) -> Line {
    let given = reading.sign_offs(outline, region);
    Line::dotted(given.iter().map(|sign_off| match sign_off.current {
        true => line(format!("signed off by {}", sign_off.by), GREEN),
        false => line(format!("sign-off by {} is stale", sign_off.by), RED),
    }))
}

/// A region's title, its size, and what the agent and lazy say of it.
pub fn region(page: &mut Page, outline: &Outline, reading: &Reading, region: &Region) {
    let number = outline
        .regions
        .list
        .iter()
        .take_while(|other| other.id != region.id)
        .count()
        + 1;
    let owner = outline
        .task
        .owners
        .get(&region.id)
        .map(|owner| format!("owner {owner}"));
    let title = line(&region.title, BOLD).add(format!("  [{}]", region.id), CYAN);
    let head = |page: &mut Page| {
        page.say(title.add(format!(" {}", region.tier.as_str()), DIM));
        page.say(Line::dotted([
            size(&reading.tally(&region.files)),
            line(owner.unwrap_or_default(), PLAIN),
            sign_offs(outline, reading, Some(region)),
        ]));
        region
            .note
            .iter()
            .for_each(|note| page.say(line(note, YELLOW)));
        region
            .summary
            .iter()
            .for_each(|summary| Prose::new(outline).text(page, summary));
    };
    page.about(Subject::Region(region.id.clone()), |page| {
        page.item(line(format!("{number}. "), BOLD), head)
    });
}
