//! What reading a partial view means for the whole change. A hunk of the whole change becomes read
//! only once each of its changed lines has been read, in this view or before it.

use std::collections::{BTreeSet, HashSet};

use crate::base::{RepoPath, Result};
use crate::diff::{Change, Content, Digest, Entry, FileDiff, Side, TwoSteps};
use crate::services::Changes;
use crate::task::{Actor, PersonId};
use crate::view::{Look, Outline, Shown};

/// What follows from marks in one file of a partial view.
#[derive(Default)]
struct Implied {
    /// Marks of the file's whole diff, at the view's last commit.
    keys: Vec<Digest>,
    /// Marks from before the view that it shows to be gone.
    gone: Vec<Digest>,
}

impl Changes {
    /// Marks hunks of the partial view `outline`, and the hunks of the whole change that follow.
    pub(crate) fn mark_partial(
        &self,
        (actor, person): (&Actor, &PersonId),
        outline: &Outline,
        marks: &[(usize, Digest)],
        read: bool,
    ) -> Result<()> {
        let (whole, Some(head)) = (self.whole_of(outline)?, outline.head()) else {
            return Ok(());
        };
        let at_end = self.objects.change(&self.range_at(outline, head)?)?;
        let named: HashSet<Digest> = marks.iter().map(|&(_, key)| key).collect();
        let known = &self.read_marks(actor, outline)?.keys | &named;
        let files = BTreeSet::from_iter(marks.iter().map(|&(file, _)| file));
        let entries = outline.change.entries();
        let entries = Vec::from_iter(files.into_iter().filter_map(|file| entries.get(file)));
        let implied = self.implied(outline, &at_end, &entries, |diff, steps| match read {
            true => implied_by_reading(diff, steps, &known),
            false => Implied {
                keys: diff.keys_near(steps.shown, &named),
                gone: Vec::new(),
            },
        })?;
        if !read {
            let keys = implied.into_iter().flat_map(|implied| implied.keys);
            let keys = Vec::from_iter(keys.chain(named));
            return Ok(self.store.remove_marks(&outline.family, person, &keys)?);
        }

        let gone: HashSet<&Digest> = implied.iter().flat_map(|it| &it.gone).collect();
        let mut seen = self.reading(actor, &whole)?.withdrawn;
        seen.retain(|hunk| gone.contains(&hunk.id()));
        self.forget(person, &whole, &seen)?;

        // Marks are stored with the file's current diff, which later rounds are compared with.
        let current = Vec::from_iter(
            entries
                .iter()
                .map(|entry| whole_entry(&whole.change, entry)),
        );
        let of_file = |&(file, key): &(usize, Digest)| {
            let path = &outline.change.entries().get(file)?.path;
            let at = entries.binary_search_by(|it| it.path.cmp(path)).ok()?;
            Some((&current[at], key))
        };
        let carried = (current.iter().zip(&implied))
            .flat_map(|(entry, implied)| implied.keys.iter().map(move |&key| (entry, key)));
        let marks = Vec::from_iter(marks.iter().filter_map(of_file).chain(carried));
        self.add_marks(person, &whole, marks)?;
        match whole.head() == Some(head) {
            true => self.note_review(actor, &whole),
            false => Ok(()),
        }
    }

    /// Calls `rule` for each of `entries` with its whole diff in `at_end`, and the steps to that.
    fn implied(
        &self,
        outline: &Outline,
        at_end: &Change,
        entries: &[&Entry],
        rule: impl Fn(&FileDiff<'_>, &TwoSteps<'_>) -> Implied + Sync,
    ) -> Result<Vec<Implied>> {
        let mut implied = Vec::new();
        // The bases of one batch are held in memory together.
        for entries in entries.chunks(200) {
            let wholes = Vec::from_iter(entries.iter().map(|entry| whole_entry(at_end, entry)));
            let bases = self
                .objects
                .map_files(&Vec::from_iter(&wholes), |_, base, _| Held::of(base))?;
            implied.extend(self.objects.map_files(entries, |at, between, new| {
                let (entry, whole, base) = (entries[at], &wholes[at], bases[at].content());
                if whole.new != entry.new {
                    return Implied::default();
                }
                let (first, middle) = (whole.first_name(), entry.first_name());
                let is_renamed = first != middle && whole.old.is_some() && entry.old.is_some();
                let earlier = Entry {
                    path: if entry.old.is_some() { middle } else { first }.clone(),
                    old_path: is_renamed.then(|| first.clone()),
                    old: whole.old.clone(),
                    new: entry.blob(Side::Old).cloned(),
                };
                let later = FileDiff::new(entry, between, new);
                let bare = (outline.ignores_whitespace())
                    .then(|| FileDiff::new(entry, between, new).ignoring_whitespace());
                let steps = TwoSteps {
                    earlier: &FileDiff::new(&earlier, base, between),
                    later: &later,
                    shown: bare.as_ref().unwrap_or(&later),
                };
                rule(&FileDiff::new(whole, base, new), &steps)
            })?);
        }
        Ok(implied)
    }

    /// Records a view of the code of `files` in the partial view `outline`. A file of the whole
    /// change then counts as seen only if the view began at the version that the person last saw,
    /// and hid nothing.
    pub(crate) fn add_partial_look(
        &self,
        actor: &Actor,
        outline: &Outline,
        files: &[usize],
    ) -> Result<()> {
        let whole = self.whole_of(outline)?;
        let Some((person, range)) = actor.person_id().zip(whole.range.as_ref()) else {
            return Ok(());
        };
        let before = self.shown(actor, &whole)?;
        let mut shown = before.clone().unwrap_or_else(|| Shown::new(range.clone()));
        shown.begin_part(range);
        if Some(&shown) != before.as_ref() {
            self.branches.see_head(&whole.task, &range.head)?;
            self.store.set_shown(&whole.task.code, &person, &shown)?;
        }
        if files.is_empty() || whole.head() != outline.head() {
            return Ok(());
        }
        let Some(seen) = self.seen_files(&shown, &whole)? else {
            return Ok(());
        };
        let from = outline.partial.as_ref().and_then(|it| it.from.as_ref());
        let then = from.map(|from| self.files_of(outline, &self.range_at(outline, from)?));
        let then = then.transpose()?;
        let was_seen = |path: &RepoPath| {
            let digests = then
                .as_ref()
                .map(|then| [then, &seen].map(|it| Some(it.get(path)?.0)));
            digests.is_some_and(|[then, seen]| then == seen)
        };
        let mut covered: HashSet<&RepoPath> = HashSet::new();
        for file in self.shown_in_full(outline, files)? {
            let entry = outline.entry(file);
            let now = whole_entry(&whole.change, entry);
            if now == *entry || (now.new == entry.new && entry.names().all(was_seen)) {
                covered.extend(entry.names());
            }
        }
        let is_covered = |&file: &usize| covered.contains(&whole.entry(file).path);
        let files = Vec::from_iter((0..whole.change.len()).filter(is_covered));
        let unseen = self.unseen_files(actor, &whole, &self.reading(actor, &whole)?)?;
        let look = match unseen.iter().all(|path| covered.contains(path)) {
            true => Look::Rest(&files),
            false => Look::Code(Some(&files)),
        };
        self.add_look(actor, &whole, look);
        let withdrawn = self.reading(actor, &whole)?.withdrawn;
        let shown = withdrawn.iter().filter(|it| covered.contains(it.path()));
        self.add_withdrawn_look(actor, &whole, &Vec::from_iter(shown));
        Ok(())
    }

    /// Makes the change of `outline` the one that the person last reviewed, unless something that
    /// came after their earlier review is still unread. In a first round, that is all of the change.
    pub(crate) fn note_review(&self, actor: &Actor, outline: &Outline) -> Result<()> {
        let Some((person, range)) = actor.person_id().zip(outline.range.as_ref()) else {
            return Ok(());
        };
        let task = &outline.task;
        let then = match self.last_reviewed(actor, outline)? {
            Some(earlier) if earlier == *range => return Ok(()),
            Some(earlier) => self.shown_summaries(&task.target, &earlier)?,
            None => Vec::new(),
        };
        let then: HashSet<Digest> =
            (then.iter().flat_map(|it| it.marks.iter()).map(|it| it.key)).collect();
        let reading = self.reading(actor, outline)?;
        let mut marks = (reading.files.iter()).flat_map(|it| it.summary.marks.iter().zip(&it.read));
        if !reading.withdrawn.is_empty()
            || marks.any(|(mark, read)| !read && !then.contains(&mark.key))
        {
            return Ok(());
        }
        let shown = self.store.shown(&task.code, &person)?;
        let mut shown = shown.unwrap_or_else(|| Shown::new(range.clone()));
        shown.reviewed = Some(range.clone());
        Ok(self.store.set_shown(&task.code, &person, &shown)?)
    }
}

fn implied_by_reading(
    diff: &FileDiff<'_>,
    steps: &TwoSteps<'_>,
    read: &HashSet<Digest>,
) -> Implied {
    let (shown, now) = (
        steps.shown.mark_keys(),
        HashSet::<_>::from_iter(diff.mark_keys()),
    );
    let is_all_read =
        shown == steps.later.mark_keys() && shown.iter().all(|key| read.contains(key));
    let mut gone = steps.earlier.mark_keys();
    gone.retain(|key| is_all_read && !now.contains(key));
    Implied {
        keys: diff.read_in(steps, read),
        gone,
    }
}

/// The file of `entry` in `whole`. If that change lacks it, it is an entry with equal sides.
fn whole_entry(whole: &Change, entry: &Entry) -> Entry {
    match whole.position(&entry.path) {
        Some(file) => whole.entries()[file].clone(),
        None => Entry {
            path: entry.path.clone(),
            old_path: None,
            old: entry.new.clone(),
            new: entry.new.clone(),
        },
    }
}

/// A [`Content`] that owns its bytes.
pub(super) enum Held {
    Bytes(Vec<u8>),
    Other(Content<'static>),
}

impl Held {
    pub fn of(content: Content<'_>) -> Self {
        match content {
            Content::Bytes(bytes) => Self::Bytes(bytes.to_vec()),
            Content::Absent => Self::Other(Content::Absent),
            Content::TooLarge(size) => Self::Other(Content::TooLarge(size)),
        }
    }

    pub fn content(&self) -> Content<'_> {
        match self {
            Self::Bytes(bytes) => Content::Bytes(bytes),
            Self::Other(content) => *content,
        }
    }
}
