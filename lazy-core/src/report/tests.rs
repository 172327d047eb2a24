use insta::assert_snapshot;
use serde_json::{Value, json};

use super::validate::MAX_REPORT_BYTES;
use super::*;
use crate::base::list_problems;
use crate::walkthrough::{Group, Item, Tier};

fn section(kind: SectionKind) -> Section {
    Section::new(kind, kind.label())
}

fn report() -> Report {
    Report::new([section(SectionKind::Commentary)])
}

fn problems(report: &Report) -> String {
    list_problems(&validate(report, &["1".into(), "2".into()]))
}

#[test]
fn the_wire_shape_is_read_and_written() {
    let wire = json!({
        "sections": [{"kind": "behavior_change", "body": "Behavior change"}],
        "presentation": {
            "groups": [{"id": "retry", "title": "Retry", "summary": "Why", "tier": "core", "items": [
                {"kind": "file", "file": "src/", "note": "All of it"},
                {"kind": "snippet", "file": "a.rs", "start": 1, "end": 2, "side": "old"},
                {"kind": "prose", "body": "Words"},
            ]}],
            "screenshots": [{"artifact": "a.png", "caption": "Dark"}],
        },
        "raised_item_ids": ["1"],
    });
    let items = [
        Item::file("src/").with_note("All of it"),
        Item::snippet("a.rs", 1, 2).with_side(crate::diff::Side::Old),
        Item::prose("Words"),
    ];
    let presentation = Presentation::new()
        .with_groups([Group::new("Retry", Tier::Core, items)
            .with_id("retry")
            .with_summary("Why")])
        .with_screenshots([Screenshot::new("a.png").with_caption("Dark")]);
    let built = Report::new([section(SectionKind::BehaviorChange)])
        .with_presentation(presentation)
        .with_raised_item_ids(["1"]);
    assert_eq!(serde_json::to_value(&built).unwrap(), wire);
    assert_eq!(serde_json::from_value::<Report>(wire).unwrap(), built);
    assert_eq!(problems(&built), "");
}

#[test]
fn null_stands_for_a_field_left_out() {
    let wire = json!({"sections": [], "raised_item_ids": null, "presentation": {
        "screenshots": null,
        "groups": [{"id": null, "title": "A", "summary": null, "tier": "core", "items": [
            {"kind": "snippet", "file": "a", "start": 1, "end": 1, "side": null, "note": null},
        ]}],
    }});
    let group = Group::new("A", Tier::Core, [Item::snippet("a", 1, 1)]);
    let expected = Report::new([]).with_presentation(Presentation::new().with_groups([group]));
    assert_eq!(serde_json::from_value::<Report>(wire).unwrap(), expected);
}

#[test]
fn the_schema_suits_every_client() {
    fn check(key: &str, value: &Value) {
        assert_ne!(
            key, "format",
            "a client warns of formats that it does not know"
        );
        match value {
            Value::Bool(value) => assert_eq!((key, *value), ("additionalProperties", false)),
            Value::Array(values) => values.iter().for_each(|value| check(key, value)),
            Value::Object(fields) => fields.iter().for_each(|(key, value)| check(key, value)),
            _ => {}
        }
    }
    let schema = schemars::schema_for!(Report).to_value();
    let bytes = schema.to_string().len();
    assert!(bytes < 5000, "{bytes} bytes");
    assert_eq!(schema["type"], "object");
    assert_eq!(schema["required"], json!(["sections"]));
    check("", &schema);
}

#[test]
fn kinds_are_read_however_they_are_spelled() {
    for given in [
        "behavior_change",
        " Behaviour change ",
        "BEHAVIOR-CHANGE",
        "behaviorChange",
    ] {
        assert_eq!(given.parse(), Ok(SectionKind::BehaviorChange));
    }
}

#[test]
fn an_unknown_kind_is_refused() {
    let refusal = |kind: &str| kind.parse::<SectionKind>().unwrap_err();
    assert_snapshot!(refusal("tasks"), @"`tasks` is not a section kind. Use one of: behavior_change, capabilities_lost, how_to_verify, implementation, what_was_done, commentary.");
    assert_snapshot!(refusal("Open Questions"), @"`Open Questions` is not a section kind. Use one of: behavior_change, capabilities_lost, how_to_verify, implementation, what_was_done, commentary. Questions and decisions belong in lazy_raise; pass its ids in raised_item_ids.");
}

#[test]
fn what_changed_is_read_before_how() {
    use SectionKind::*;
    let written = [
        Commentary,
        Implementation,
        HowToVerify,
        WhatWasDone,
        CapabilitiesLost,
        BehaviorChange,
    ];
    let sections = written.map(section);
    let read: Vec<_> = reading_order(&sections).iter().map(|s| s.kind()).collect();
    assert_eq!(
        read,
        [
            WhatWasDone,
            CapabilitiesLost,
            BehaviorChange,
            HowToVerify,
            Commentary,
            Implementation
        ]
    );
}

#[test]
fn only_implementation_declares_no_behavior_change() {
    use SectionKind::*;
    assert!(declares_no_behavior_change(
        &[Implementation, WhatWasDone].map(section)
    ));
    assert!(!declares_no_behavior_change(
        &[Implementation, BehaviorChange].map(section)
    ));
    assert!(!declares_no_behavior_change(&[WhatWasDone].map(section)));
}

#[test]
fn every_fault_is_listed_at_once() {
    let faulty = Report::new([Section::new(SectionKind::HowToVerify, " \n")])
        .with_presentation(Presentation::new().with_groups([]))
        .with_raised_item_ids(["2", "7\x1b"]);
    assert_snapshot!(problems(&faulty), @"
    - sections[0].body: the how_to_verify section is blank. Write it, or leave it out.
    - presentation: it has neither groups nor screenshots. Add either, or leave it out.
    - raised_item_ids[1]: `7<U+001B>` is not a raised item of this task. Its raised items are: 1, 2.
    ");
    let empty = Report::new([]).with_raised_item_ids(["1"]);
    assert_snapshot!(list_problems(&validate(&empty, &[])), @"
    - sections: a report needs at least one section. Add one, with a kind and a body.
    - raised_item_ids[0]: `1` is not a raised item of this task. Nothing has been raised: call lazy_raise first, or leave the id out.
    ");
}

#[test]
fn limits_pass_when_met_and_refuse_one_past() {
    let images = |n| {
        report()
            .with_presentation(Presentation::new().with_screenshots(vec![Screenshot::new("a"); n]))
    };
    assert_eq!(problems(&images(MAX_SCREENSHOTS)), "");
    assert_snapshot!(problems(&images(MAX_SCREENSHOTS + 1)), @"  - presentation.screenshots: 33 screenshots were sent, and the limit is 32. Keep those that a reviewer most needs.");

    let long = Report::new([Section::new(
        SectionKind::Commentary,
        "a".repeat(MAX_REPORT_BYTES),
    )]);
    assert_eq!(problems(&long), "");
    let group = Group::new("", Tier::Core, [Item::prose("a")]);
    let longer = long.with_presentation(Presentation::new().with_groups([group]));
    assert_snapshot!(problems(&longer), @"  - report: it holds 1048577 bytes of text, and the limit is 1 MiB. Shorten it, and attach long output with lazy_artifact_add.");
}

#[test]
fn thousands_of_problems_fit_in_a_result() {
    let listed = problems(&report().with_raised_item_ids(vec!["x".repeat(250); 4000]));
    assert!(listed.len() < 25_000);
    assert_snapshot!(listed.lines().last().unwrap(), @"  ... and 3919 more");
}

#[test]
fn images_are_known_by_their_headers() {
    let images: [(&[u8], usize, &str); 6] = [
        (
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0",
            8,
            "image/png",
        ),
        (
            b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\xff\xdb",
            4,
            "image/jpeg",
        ),
        (
            b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff!\xf9\x04",
            6,
            "image/gif",
        ),
        (
            b"RIFF\x22\0\0\0WEBPVP8 \x16\0\0\0\x30\x01\0\x9d\x01\x2a",
            12,
            "image/webp",
        ),
        (
            b"RIFF\x1a\0\0\0WEBPVP8L\r\0\0\0\x2f\0\0\0",
            12,
            "image/webp",
        ),
        (
            b"RIFF\x4a\0\0\0WEBPVP8X\n\0\0\0\x10\0\0\0",
            12,
            "image/webp",
        ),
    ];
    for (bytes, signature, media_type) in images {
        assert_eq!(
            RasterFormat::sniff(bytes).map(RasterFormat::media_type),
            Some(media_type)
        );
        let signature = &bytes[..signature];
        let junk = [signature, &b"<script>alert(1)</script>".repeat(2000)].concat();
        assert_eq!(ImageKind::of(signature), ImageKind::Other);
        assert_eq!(ImageKind::of(&junk), ImageKind::Other);
    }
    assert_eq!(
        ImageKind::of(b"\xef\xbb\xbf<?xml version='1.0'?>\n<SVG/>"),
        ImageKind::Svg
    );
    assert_eq!(ImageKind::of(b"<html><svg/></html>"), ImageKind::Other);
}

#[test]
fn a_screenshot_must_be_an_attached_raster_image() {
    let attached = ["shots/settings.png", "chart.svg", "log.png"];
    let problems = [
        screenshot_problem(
            0,
            attached[0],
            Some(ImageKind::Raster(RasterFormat::Png)),
            &attached,
        ),
        screenshot_problem(1, attached[1], Some(ImageKind::Svg), &attached),
        screenshot_problem(2, attached[2], Some(ImageKind::Other), &attached),
        screenshot_problem(3, "shots/setting.png", None, &attached),
        screenshot_problem(4, "a.png", None, &[]),
    ];
    assert_snapshot!(list_problems(&problems.into_iter().flatten().collect::<Vec<_>>()), @"
    - presentation.screenshots[1]: the artifact `chart.svg` is an SVG, which can carry scripts. Attach it as a PNG, JPEG, GIF or WebP.
    - presentation.screenshots[2]: the artifact `log.png` is not an image: its bytes are not PNG, JPEG, GIF or WebP. Attach the image itself, by `path` or `content_base64`.
    - presentation.screenshots[3]: the artifact `shots/setting.png` is not attached to this task. Attach it with lazy_artifact_add first, or name the nearest one, `shots/settings.png`.
    - presentation.screenshots[4]: the artifact `a.png` is not attached to this task. Attach it with lazy_artifact_add first.
    ");
}
