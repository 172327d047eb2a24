//! Which rows of a diff a snippet shows.

use super::parts::Quote;
use crate::diff::{RowKind, RowShape, Side};

/// An edit with more rows than this on the side that is not quoted is a rewrite. A snippet of it
/// shows only the rows that lie beside the quoted lines.
const MOST_OTHER_ROWS: usize = 30;

impl Quote {
    /// For each row of a hunk, whether a snippet of these lines shows it. Those are the lines
    /// themselves, and the other side of each edit among or next to them.
    pub(super) fn shows(&self, hunk: &[RowShape]) -> Vec<bool> {
        let number = |row: &RowShape| match self.side {
            Side::Old => row.old,
            Side::New => row.new,
        };
        let quoted = |row: &RowShape| number(row).is_some_and(|line| self.lines.contains(&line));
        let mut shown: Vec<bool> = hunk.iter().map(quoted).collect();
        let mut end = 0;
        for run in
            hunk.chunk_by(|a, b| (a.kind == RowKind::Context) == (b.kind == RowKind::Context))
        {
            let rows = end..end + run.len();
            end = rows.end;
            let (mut own, other): (Vec<usize>, Vec<usize>) =
                rows.clone().partition(|&at| number(&hunk[at]).is_some());
            // An edit with no line on this side is placed by the lines around it.
            let is_alone = own.is_empty();
            if is_alone {
                own.extend(rows.start.checked_sub(1));
                own.extend((end < hunk.len()).then_some(end));
            }
            if !own.iter().any(|&at| shown[at]) {
                continue;
            }
            let is_whole = other.len() <= MOST_OTHER_ROWS || own.iter().all(|&at| shown[at]);
            for (place, &at) in other.iter().enumerate() {
                shown[at] = is_whole || (!is_alone && own.get(place).is_some_and(|&at| shown[at]));
            }
        }
        shown
    }
}

/// For each row of a hunk, whether it is folded because one of the `earlier` snippets shows it.
/// Unchanged rows are folded only together with a changed one, and the rows of `own` never are.
pub(super) fn shown_earlier(
    earlier: &[Quote],
    own: Option<&Quote>,
    hunk: &[RowShape],
) -> Vec<bool> {
    let mut folded = vec![false; hunk.len()];
    for quote in earlier {
        let rows = folded.iter_mut().zip(quote.shows(hunk));
        rows.for_each(|(folded, shown)| *folded |= shown);
    }
    if let Some(own) = own {
        let rows = folded.iter_mut().zip(own.shows(hunk));
        rows.for_each(|(folded, shown)| *folded &= !shown);
    }
    let mut rows = hunk.iter();
    for run in folded.chunk_by_mut(|a, b| a == b) {
        let changed = (rows.by_ref().take(run.len())).filter(|row| row.kind != RowKind::Context);
        if changed.count() == 0 {
            run.fill(false);
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The signs of a hunk that starts at line 1, with `.` for each that the snippet leaves out.
    fn shown(signs: &str, side: Side, lines: std::ops::RangeInclusive<u32>) -> String {
        let mut next = [0, 0];
        let shape = |sign| {
            let kinds = [RowKind::Context, RowKind::Removed, RowKind::Added];
            let kind = kinds["=-+".find(sign).unwrap()];
            let [old, new] = [(0, '+'), (1, '-')].map(|(side, lacking)| {
                next[side] += u32::from(sign != lacking);
                (sign != lacking).then_some(next[side])
            });
            RowShape {
                kind,
                old,
                new,
                seen: false,
            }
        };
        let hunk: Vec<RowShape> = signs.chars().map(shape).collect();
        let shown = signs.chars().zip(Quote { side, lines }.shows(&hunk));
        shown
            .map(|(sign, shown)| if shown { sign } else { '.' })
            .collect()
    }

    #[test]
    fn a_snippet_has_the_other_side_of_the_edits_that_it_touches() {
        assert_eq!(shown("=--+++=-+=", Side::New, 3..=3), ".--.+.....");
        assert_eq!(shown("=--+++=-+=", Side::Old, 3..=4), "..-+++=...");
        assert_eq!(shown("=--+++=-+=", Side::New, 5..=5), "......=...");
        assert_eq!(shown("==--==", Side::New, 2..=3), ".=--=.");
        assert_eq!(shown("--==", Side::New, 1..=1), "--=.");
        assert_eq!(shown("==--==", Side::New, 4..=9), ".....=");
    }

    #[test]
    fn a_snippet_of_a_rewrite_has_only_the_rows_beside_it() {
        let rewrite = "-".repeat(40) + &"+".repeat(5);
        assert_eq!(
            shown(&rewrite, Side::New, 2..=3),
            format!(".--{}.++..", ".".repeat(37))
        );
        assert_eq!(shown(&rewrite, Side::New, 1..=5), rewrite);
    }
}
