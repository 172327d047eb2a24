//! The images that a report shows.

use insta::assert_snapshot;
use regex::Regex;
use serde_json::{Value, json};

use super::{Task, claim, group, presenting, saying, walking};
use crate::common::{PNG, write};
use crate::web::{Client, Dashboard};

fn attach(task: &Task, name: &str, bytes: &[u8]) {
    write(&task.env.root, "upload", bytes);
    task.env
        .lazy(&["artifact", "add", "t", "../upload", "--name", name])
        .success();
}

fn showing(names: &[&str]) -> Value {
    let shots: Value = names
        .iter()
        .map(|name| json!({ "artifact": name }))
        .collect();
    presenting(json!({ "screenshots": shots }))
}

#[test]
fn screenshots_and_groups_each_stay_when_a_call_leaves_them_out() {
    let task = Task::changing(&["a.txt"]);
    attach(&task, "shots/a.png", PNG);
    let shots = json!([{ "artifact": "shots/a.png", "caption": "Dark theme" }]);
    task.file(presenting(json!({ "screenshots": shots })));
    assert_eq!(task.regions()["source"], "none");
    task.next_turn();
    task.file(walking([group("Kept", [claim("a.txt")])]));
    assert_eq!(task.shown()["screenshots"], shots);
    task.file(showing(&["shots/a.png"]));
    assert_eq!(task.shown()["screenshots"][0]["caption"], json!(null));
    assert_eq!(task.map(), r#"kept ["a.txt"]"#);
}

#[test]
fn a_screenshot_must_be_an_attached_artifact_whose_bytes_are_a_raster_image() {
    let task = Task::changing(&["a.txt"]);
    attach(&task, "real.txt", PNG);
    attach(&task, "text.png", b"not an image");
    attach(
        &task,
        "drawing.png",
        b"<svg xmlns='http://www.w3.org/2000/svg'/>",
    );
    write(&task.tree, "unattached.png", PNG);
    task.file(showing(&["real.txt"]));
    assert_snapshot!(task.refused(showing(&["unattached.png", "text.png", "drawing.png"])), @"
    The report was refused:
      - presentation.screenshots[0]: the artifact `unattached.png` is not attached to this task. Attach it with lazy_artifact_add first.
      - presentation.screenshots[1]: the artifact `text.png` is not an image: its bytes are not PNG, JPEG, GIF or WebP. Attach the image itself, by `path` or `content_base64`.
      - presentation.screenshots[2]: the artifact `drawing.png` is an SVG, which can carry scripts. Attach it as a PNG, JPEG, GIF or WebP.

    Nothing was stored. Fix all of these, and call again.
    ");
}

#[test]
fn a_report_may_show_32_screenshots() {
    let task = Task::changing(&["a.txt"]);
    attach(&task, "a.png", PNG);
    task.file(showing(&["a.png"; 32]));
    assert_snapshot!(task.refused(showing(&["a.png"; 33])), @"
    The report was refused:
      - presentation.screenshots: 33 screenshots were sent, and the limit is 32. Keep those that a reviewer most needs.

    Nothing was stored. Fix all of these, and call again.
    ");
}

#[test]
fn a_report_keeps_its_images_whatever_becomes_of_the_artifacts() {
    let task = Task::changing(&["a.txt"]);
    attach(&task, "a.png", PNG);
    task.file(showing(&["a.png"]));
    let filed = task.file(saying("![Mine](a.png) and ![Not attached](b.png)"));
    assert_snapshot!(filed["notes"], @r#"["`b.png` is not an attached PNG, JPEG, GIF or WebP, so only its caption is shown."]"#);
    attach(&task, "a.png", b"replaced");
    task.env.lazy(&["artifact", "rm", "t", "a.png"]).success();

    let project = lazy_cli::open(&task.env.repo).unwrap();
    let stored = project.tasks().task(&"t".parse().unwrap()).unwrap();
    let inline = &stored.turns[0].report.as_ref().unwrap().images;
    let bytes: Vec<_> = (stored.screenshots.iter().chain(inline))
        .map(|shot| project.tasks().stored(&shot.digest).unwrap())
        .collect();
    assert_eq!(bytes, [PNG, PNG]);
}

#[test]
fn each_raster_format_is_served_from_the_store_to_those_who_are_signed_in() {
    let task = Task::changing(&["a.txt"]);
    let images: [(&str, &[u8]); 4] = [
        ("png", PNG),
        (
            "jpeg",
            b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\xff\xdb",
        ),
        ("gif", b"GIF89a\x01\0\x01\0\0\0\0,"),
        ("webp", b"RIFF\x1a\0\0\0WEBPVP8L\r\0\0\0\x2f"),
    ];
    let shots = images.map(|(format, bytes)| {
        write(&task.tree, format, bytes);
        task.agent
            .ok("lazy_artifact_add", json!({ "path": format }));
        json!({ "artifact": format, "caption": format!("As {format}") })
    });
    task.file(presenting(json!({ "screenshots": shots })));

    let dashboard = Dashboard::start(&task.env);
    let (owner, stranger) = (dashboard.client(), Client::new(&dashboard.url));
    let page = owner.get("/tasks/t").ok().text;
    for (format, bytes) in images {
        write(&task.tree, format, "Written after the report.");
        let figure = format!(r#"<img src="([^"]+)"[^>]*></a><figcaption>As {format}<"#);
        let path = &Regex::new(&figure).unwrap().captures(&page).unwrap()[1];
        let image = owner.get(path).ok();
        assert_eq!(image.header("content-type"), format!("image/{format}"));
        assert_eq!(image.bytes, bytes);
        assert_eq!(stranger.get(path).status, 401);
    }
}
