//! Files attached to a task.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::WorkVersion;
use crate::base::{Coded, TaskCode, text};
use crate::diff::Digest;
use crate::report::{ImageKind, RasterFormat};

pub const MAX_ARTIFACT_BYTES: u64 = 16 << 20;
const MAX_ARTIFACTS: usize = 256;
const MAX_TOTAL_BYTES: u64 = 256 << 20;

/// An attached file. Its bytes are in the store, under `digest`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    pub name: String,
    pub digest: Digest,
    pub size: u64,
    pub image: ImageKind,
    /// For an image, the task's work when it was attached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<WorkVersion>,
}

/// An image that a report shows. It refers to the bytes by hash, so it is unaffected if the
/// artifact changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageRef {
    pub artifact: String,
    pub caption: Option<String>,
    pub digest: Digest,
    pub format: RasterFormat,
    /// The version of the work that the image is assumed to show, if known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<WorkVersion>,
}

impl ImageRef {
    /// This image, as listed by a report on `work`. An image attached before the last commit keeps
    /// its old version. Any other gets the report's version, since agents tidy up between attaching
    /// and reporting.
    pub(crate) fn listed_at(self, work: Option<&WorkVersion>) -> Self {
        let head = work.map(|work| &work.head);
        let earlier = self.version.filter(|attached| Some(&attached.head) != head);
        Self {
            version: earlier.or(work.cloned()),
            ..self
        }
    }
}

/// An artifact cannot be attached or found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArtifactError {
    #[error(
        "`{}` is not a valid artifact name. Use a relative name of up to 255 bytes with no `..`, \
         such as `shots/settings.png`.",
        text::shorten(.0, 80)
    )]
    Name(String),
    #[error("An artifact may have at most 16 MiB, and `{0}` has more. Attach a smaller file.")]
    TooLarge(String),
    #[error("A task may have at most 256 artifacts. Replace one by using its name, or remove one.")]
    TooMany,
    #[error("A task's artifacts may have at most 256 MiB together. Replace or remove a large one.")]
    TooMuch,
    #[error("Task {task} has no artifact `{name}`. {}", match .attached.as_slice() {
        [] => "It has none.".into(),
        names => format!("It has: {}.", text::list(names, 20)),
    })]
    Missing {
        task: TaskCode,
        name: String,
        attached: Vec<String>,
    },
    #[error("`{path}` {problem}. Give a file inside the task's worktree, or send its content.")]
    Unreadable { path: String, problem: &'static str },
}

impl Coded for ArtifactError {
    fn code(&self) -> &'static str {
        match self {
            Self::Name(_) | Self::Unreadable { .. } => "invalid-artifact",
            Self::TooLarge(_) | Self::TooMany | Self::TooMuch => "over-limit",
            Self::Missing { .. } => "no-such-artifact",
        }
    }
}

impl Artifact {
    /// Describes `bytes` as the artifact `name`, if both are within the limits.
    pub fn new(name: &str, bytes: &[u8]) -> Result<Self, ArtifactError> {
        let clean = Self::clean_name(name);
        let component = |part: &str| !matches!(part, "" | "." | "..");
        if clean.len() > 255 || clean.contains(char::is_control) || !clean.split('/').all(component)
        {
            return Err(ArtifactError::Name(name.into()));
        }
        let size = bytes.len() as u64;
        if size > MAX_ARTIFACT_BYTES {
            return Err(ArtifactError::TooLarge(clean));
        }
        Ok(Self {
            name: clean,
            digest: Digest::of(bytes),
            size,
            image: ImageKind::of(bytes),
            version: None,
        })
    }

    /// The name under which `written` is stored and looked up.
    pub fn clean_name(written: &str) -> String {
        written
            .trim()
            .replace('\\', "/")
            .trim_start_matches("./")
            .into()
    }

    /// Whether this artifact fits within the limits when added to `attached`, replacing any of the
    /// same name.
    pub fn fits(&self, attached: &BTreeMap<String, Self>) -> Result<(), ArtifactError> {
        let others = || attached.values().filter(|other| other.name != self.name);
        if others().count() >= MAX_ARTIFACTS {
            Err(ArtifactError::TooMany)
        } else if others().map(|other| other.size).sum::<u64>() + self.size > MAX_TOTAL_BYTES {
            Err(ArtifactError::TooMuch)
        } else {
            Ok(())
        }
    }

    /// This artifact as an image of a report, if it is a raster one.
    pub fn to_image_ref(&self, caption: Option<&str>) -> Option<ImageRef> {
        let ImageKind::Raster(format) = self.image else {
            return None;
        };
        let (artifact, caption) = (self.name.clone(), caption.map(Into::into));
        Some(ImageRef {
            artifact,
            caption,
            digest: self.digest,
            format,
            version: self.version.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attached(count: usize, size: u64) -> BTreeMap<String, Artifact> {
        let named = |i: usize| Artifact {
            size,
            ..Artifact::new(&i.to_string(), b"").unwrap()
        };
        (0..count).map(|i| (i.to_string(), named(i))).collect()
    }

    #[test]
    fn names_are_relative_and_tidy() {
        assert_eq!(
            Artifact::new(r" .\shots\a.png", b"").unwrap().name,
            "shots/a.png"
        );
        for bad in ["", "/etc/a", "../a", "a//b", "a\nb"] {
            assert_eq!(
                Artifact::new(bad, b""),
                Err(ArtifactError::Name(bad.into()))
            );
        }
    }

    #[test]
    fn limits_pass_at_the_limit_and_refuse_past_it() {
        let new = Artifact::new("new", b"x").unwrap();
        assert_eq!(new.fits(&attached(255, 1)), Ok(()));
        assert_eq!(new.fits(&attached(256, 1)), Err(ArtifactError::TooMany));
        assert_eq!(
            new.fits(&attached(16, MAX_ARTIFACT_BYTES)),
            Err(ArtifactError::TooMuch)
        );
        let replacement = Artifact::new("0", b"x").unwrap();
        assert_eq!(replacement.fits(&attached(256, 1)), Ok(()));
    }
}
