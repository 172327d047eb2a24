//! The files attached to a task.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use camino::Utf8Path;
use lazy_core::TaskCode;
use lazy_core::internal::frontend::{RasterFormat, json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Tool};
use crate::answer::{Answer, Refusal, Reply, done, paged};
use crate::call::Call;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("lazy_artifact_add", Audience::Both, ADD, add),
        Tool::new("lazy_artifact_list", Audience::Both, LIST, list).read_only(),
        Tool::new("lazy_artifact_get", Audience::Both, GET, get).read_only(),
    ]
}

const ADD: &str = "\
Attach a file to a task without committing it: a screenshot, a log, a design. It replaces any \
artifact of the same name. Give exactly one of path, content and content_base64. Prefer path; the \
bytes are copied, so delete a scratch file afterwards. A report can show a PNG, JPEG, GIF or WebP \
(not an SVG), in presentation.screenshots or as ![caption](NAME) in a section. Limits: 16 MiB a \
file; 256 files and 256 MiB a task.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AddArgs {
    /// The task's code. A task's agent leaves it out to mean its own.
    task_id: Option<String>,
    /// Such as `shots/settings.png`. With `path` it defaults to that path.
    name: Option<String>,
    /// A file inside the task's worktree.
    path: Option<String>,
    /// The file's text.
    content: Option<String>,
    /// The file's bytes, in base64.
    content_base64: Option<String>,
}

enum Source {
    Path(String),
    /// With the artifact's name.
    Bytes(String, Vec<u8>),
}

/// The file that was attached.
#[derive(Serialize, JsonSchema)]
struct Attached {
    #[serde(flatten)]
    artifact: json::Artifact,
    /// The task's code.
    task: TaskCode,
}

fn add(call: &Call, args: AddArgs) -> Reply<Attached> {
    let name = || {
        let fix = "Content needs a `name`, such as `shots/settings.png`. Add one.";
        args.name.clone().ok_or_else(|| Refusal(fix.into()))
    };
    let source =
        match (args.path, args.content, args.content_base64) {
            (Some(path), None, None) => Source::Path(path),
            (None, Some(text), None) => Source::Bytes(name()?, text.into_bytes()),
            (None, None, Some(encoded)) => Source::Bytes(name()?, decode(&encoded)?),
            _ => return Err(Refusal(
                "Give exactly one of `path`, `content` and `content_base64`, and not an empty one."
                    .into(),
            )),
        };
    let (actor, task) = match args.task_id.as_deref() {
        None => call.writer()?,
        named => (call.actor()?, call.task(named)?),
    };
    let artifact = match source {
        Source::Path(path) => call.project.tasks().attach_file(
            &actor,
            &task,
            args.name.as_deref(),
            Utf8Path::new(path.trim()),
        )?,
        Source::Bytes(name, bytes) => call.project.tasks().attach(&actor, &task, &name, &bytes)?,
    };
    let artifact = json::artifact(&artifact);
    done(Attached { artifact, task })
}

/// Accepts base64 as tools print it: wrapped in lines, unpadded, or as a `data:` URL.
fn decode(encoded: &str) -> Answer<Vec<u8>> {
    let data = encoded
        .split_once(";base64,")
        .map_or(encoded, |(_, data)| data);
    let joined: String = data.split_ascii_whitespace().collect();
    STANDARD_NO_PAD.decode(joined.trim_end_matches('=')).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.trim_end_matches('.');
        Refusal(format!("`content_base64` is not base64 ({cause}). Encode the file again, or give its `path`."))
    })
}

const LIST: &str = "\
List the files attached to a task, with their sizes. People attach inputs here too, such as a \
design or a log. `image` is set for those that a report can show.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListArgs {
    /// The task's code. A task's agent leaves it out to mean its own.
    task_id: Option<String>,
    /// The `next_offset` of the last page.
    #[serde(default)]
    offset: usize,
}

fn list(call: &Call, args: ListArgs) -> Reply<json::ArtifactList> {
    let task = call
        .project
        .tasks()
        .task(&call.task(args.task_id.as_deref())?)?;
    paged(&json::artifacts(&task), args.offset)
}

const GET: &str = "\
Read a file that is attached to a task. Text comes as `content`, and anything else as \
`content_base64`, in pages of up to 30,000 characters. To see an image, pass `view: true`.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetArgs {
    /// The task's code. A task's agent leaves it out to mean its own.
    task_id: Option<String>,
    /// The artifact's name.
    name: String,
    /// Return a PNG, JPEG, GIF or WebP as an image, in place of `content_base64`.
    #[serde(default)]
    view: bool,
    /// The `next_offset` of the last page.
    #[serde(default)]
    offset: usize,
}

/// A file attached to a task, with its content.
#[derive(Serialize, JsonSchema)]
struct Fetched {
    #[serde(flatten)]
    artifact: json::Artifact,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize, JsonSchema)]
enum Content {
    /// The file's text, if it is UTF-8.
    #[serde(rename = "content")]
    Text(String),
    /// The bytes of any other file, in base64.
    #[serde(rename = "content_base64")]
    Base64(String),
    /// With `view`, the media type of the image that follows this text.
    #[serde(rename = "shown_as")]
    Image(&'static str),
}

fn get(call: &Call, args: GetArgs) -> Reply<Fetched> {
    let task = call.task(args.task_id.as_deref())?;
    let (artifact, bytes) = call.project.tasks().artifact(&task, &args.name)?;
    let artifact = json::artifact(&artifact);
    if let Some(format) = RasterFormat::sniff(&bytes).filter(|_| args.view) {
        let content = Content::Image(format.media_type());
        let text = done(Fetched { artifact, content })?;
        return Ok(text.with_image(STANDARD.encode(bytes), format.media_type()));
    }
    let content = match String::from_utf8(bytes) {
        Ok(text) => Content::Text(text),
        Err(binary) => Content::Base64(STANDARD.encode(binary.as_bytes())),
    };
    paged(&Fetched { artifact, content }, args.offset)
}
