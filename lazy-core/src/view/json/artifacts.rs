//! The files attached to a task.

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::ImageKind;
use crate::task::{self, Task};

/// The files attached to a task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ArtifactList {
    /// Sorted by name.
    pub artifacts: Vec<Artifact>,
}

/// A file attached to a task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Artifact {
    /// Its name, such as `shots/settings.png`.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// Its media type, if it is an image that a report can show.
    pub image: Option<&'static str>,
}

/// A file attached to a task, with its content.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ArtifactContent {
    #[serde(flatten)]
    pub artifact: Artifact,
    /// Its text. Null if it is not UTF-8.
    pub content: Option<String>,
}

pub fn artifacts(task: &Task) -> ArtifactList {
    ArtifactList {
        artifacts: task.artifacts.values().map(artifact).collect(),
    }
}

pub fn artifact(artifact: &task::Artifact) -> Artifact {
    Artifact {
        name: artifact.name.clone(),
        size: artifact.size,
        image: match artifact.image {
            ImageKind::Raster(format) => Some(format.media_type()),
            ImageKind::Svg | ImageKind::Other => None,
        },
    }
}
