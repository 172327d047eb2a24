//! Which changes keep a mark's key, and what is shown of a hunk that replaces a read one.

use super::*;

#[test]
fn stored_keys_never_change() {
    let file = edited("a\nb\n", "a\nc").renamed().mode(Mode::Executable);
    let digest = file.diff().summary().digest(&file.entry);
    let keys = [
        file.keys(),
        added("a\n").keys(),
        added("\0").keys(),
        vec![digest],
    ]
    .concat();
    assert_eq!(
        keys.iter().map(Digest::to_string).collect::<Vec<_>>(),
        [
            "bf7f7330678cb60481db2d81ef577458cf825a7f",
            "00cd1d40740ea28850fd45b4a2d7e0759cfe568e",
            "2e6176e16f450b0a12dd46134993bf1ea5a46fe8",
            "bf44eabe0fccde054f6d265b84b652207326bf12",
            "8bfe3c339b5206f0568989a75197f17023543d2a"
        ]
    );
}

#[test]
fn a_change_and_its_summaries_survive_the_cache_unless_they_are_cut_short() {
    let files = [edited("a\n", "b\n").renamed(), added("\0"), added("a\n")];
    let summaries = Vec::from_iter(files.iter().map(|file| file.diff().summary()));
    let bytes = postcard::to_allocvec(&summaries).unwrap();
    assert_eq!(FileSummary::decode_all(bytes.clone()).unwrap(), summaries);
    assert_eq!(postcard::from_bytes(&bytes), Ok(summaries));
    for length in 0..bytes.len() {
        assert_eq!(FileSummary::decode_all(bytes[..length].to_vec()), None);
    }

    let change = Change::new(files.iter().map(|file| file.entry.clone()).collect());
    let bytes = postcard::to_allocvec(&change).unwrap();
    assert_eq!(Change::decode(bytes.clone()), Some(change));
    for length in 0..bytes.len() {
        assert_eq!(Change::decode(bytes[..length].to_vec()), None);
    }
}

#[test]
fn equal_hunks_have_one_edit_and_two_keys() {
    let text = |word| format!("1\n2\n3\n{word}\n4\n5\n6\n7\n").repeat(2);
    let marks = edited(text("a"), text("b")).diff().summary().marks;
    assert_ne!(marks[0].key, marks[1].key);
    assert_eq!(marks[0].edit(), marks[1].edit());
    assert_eq!(
        marks[0].edit(),
        edited("a\n", "b\n").diff().summary().marks[0].edit()
    );
}

#[test]
fn a_key_holds_the_file_and_the_context() {
    let keys = edited("a\n", "a\nb\n").keys();
    assert_ne!(keys, edited("c\n", "c\nb\n").keys());
    assert_ne!(
        keys,
        edited("a\n", "a\nb\n")
            .with(|entry| entry.path = "g".into())
            .keys()
    );
    assert_ne!(
        edited("a\n", "").keys(),
        edited("a\n", "").with(|entry| entry.new = None).keys()
    );
    assert_ne!(edited("\0a", "\0b").keys(), edited("\0a", "\0c").keys());
}

#[test]
fn a_rename_or_a_mode_is_a_mark_of_its_own() {
    let file = || edited("a\n", "b\n");
    assert_eq!(file().renamed().keys()[1..], file().keys());
    assert_eq!(file().mode(Mode::Executable).keys()[1..], file().keys());
    assert_eq!(
        added("a").mode(Mode::Executable).keys()[1..],
        added("a").keys()
    );
    for rebased in [edited("x", "x"), edited("\0", "\0")] {
        assert_eq!(rebased.renamed().keys(), file().renamed().keys()[..1]);
    }
}

#[test]
fn a_digest_outlives_a_rebase_but_not_a_follow_up() {
    let digest = |file: File| file.diff().summary().digest(&file.entry);
    let file = |top, line| {
        edited(
            numbered(20, &[(1, top)]),
            numbered(20, &[(1, top), (10, line)]),
        )
    };
    assert_eq!(digest(file("", "x\n")), digest(file("a\nb\n", "x\n")));
    assert_ne!(digest(file("", "x\n")), digest(file("", "y\n")));
    assert_ne!(
        digest(file("", "x\n")),
        digest(file("", "x\n").mode(Mode::Executable))
    );
}

/// The rows of `hunk` that were not seen, with `~` before each line that is gone.
fn news(earlier: &File, now: &File, hunk: usize) -> Option<Vec<String>> {
    let diff = now.diff();
    let since = diff.compare_with_read(&earlier.diff(), &|_| true, hunk)?;
    let rows = diff.hunk_rows(hunk, 0..usize::MAX, &Colours::default());
    assert_eq!(rows.len(), since.seen.len());
    let mut news = Vec::new();
    for at in 0..=rows.len() {
        let gone = since.gone.iter().filter(|gone| gone.before == at);
        news.extend(gone.map(|gone| format!("~{}", gone.row.text())));
        let unseen = rows.get(at).filter(|_| !since.seen[at]);
        news.extend(unseen.map(|row| format!("{}{}", row.kind.sign(), row.text())));
    }
    Some(news)
}

#[test]
fn a_fix_inside_a_new_file_stands_out() {
    let earlier = added(numbered(400, &[]));
    let now = added(numbered(400, &[(200, "fixed\n"), (400, "")]));
    assert_eq!(
        news(&earlier, &now, 0).unwrap(),
        ["~line 200", "+fixed", "~line 400"]
    );
    assert_eq!(
        now.diff().compare_with_read(&earlier.diff(), &|_| false, 0),
        None
    );
}

#[test]
fn a_line_that_moved_is_not_seen() {
    let news = news(
        &edited("a\nb\n", "a\nx\nb\n"),
        &edited("a\nb\n", "a\nb\nx\n"),
        0,
    );
    assert_eq!(news.unwrap(), ["~x", "+x"]);
}

#[test]
fn a_read_hunk_is_found_after_a_rebase() {
    let earlier = edited(numbered(40, &[]), numbered(40, &[(10, "x\ny\n")]));
    let top = (1, &*"top\n".repeat(50));
    let now = edited(
        numbered(40, &[top]),
        numbered(40, &[top, (10, "x\nz\n"), (30, "")]),
    );
    assert_eq!(news(&earlier, &now, 0).unwrap(), ["~y", "+z"]);
    assert_eq!(news(&earlier, &now, 1), None);
}

#[test]
fn lines_that_went_to_a_neighbour_are_not_gone() {
    let base = numbered(30, &[]);
    let earlier = edited(
        &base,
        numbered(30, &[(10, "x\n"), (15, "y\n"), (20, "z\n")]),
    );
    let now = edited(&base, numbered(30, &[(10, "w\n"), (20, "z\n")]));
    assert_eq!(news(&earlier, &now, 0).unwrap(), ["~x", "+w"]);
}
