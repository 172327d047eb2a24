//! The images that a report shows.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Task, claim, group, presenting, saying, walking};
use crate::common::{PNG, write};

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

    Nothing was stored. Mend all of these, and call again.
    ");
}

#[test]
fn a_report_may_show_32() {
    let task = Task::changing(&["a.txt"]);
    attach(&task, "a.png", PNG);
    task.file(showing(&["a.png"; 32]));
    assert_snapshot!(task.refused(showing(&["a.png"; 33])), @"
    The report was refused:
      - presentation.screenshots: 33 screenshots were sent, and the limit is 32. Keep those that a reviewer most needs.

    Nothing was stored. Mend all of these, and call again.
    ");
}

#[test]
fn a_report_keeps_its_images_whatever_becomes_of_the_artifacts() {
    let task = Task::changing(&["a.txt"]);
    attach(&task, "a.png", PNG);
    task.file(showing(&["a.png"]));
    let filed = task.file(saying("![Mine](a.png) and ![Not attached](b.png)"));
    assert_snapshot!(filed["notes"], @r#"["`b.png` is not an attached PNG, JPEG, GIF or WebP, so its caption stands as text."]"#);
    attach(&task, "a.png", b"replaced");
    task.env.lazy(&["artifact", "rm", "t", "a.png"]).success();

    let project = lazy_cli::open(&task.env.repo).unwrap();
    let stored = project.task(&"t".parse().unwrap()).unwrap();
    let inline = &stored.turns[0].report.as_ref().unwrap().images;
    let bytes: Vec<_> = (stored.screenshots.iter().chain(inline))
        .map(|shot| project.stored(&shot.digest).unwrap())
        .collect();
    assert_eq!(bytes, [PNG, PNG]);
}
