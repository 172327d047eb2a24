//! Detecting images from an artifact's bytes, never from its name.

use serde::{Deserialize, Serialize};

use crate::base::{Problem, quoted, text};

/// An image format that every browser draws, and that cannot carry a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RasterFormat {
    Png,
    Jpeg,
    Gif,
    Webp,
}

impl RasterFormat {
    /// The format whose signature and first header `bytes` start with.
    pub fn sniff(bytes: &[u8]) -> Option<Self> {
        (png(bytes).or_else(|| jpeg(bytes))).or_else(|| gif(bytes).or_else(|| webp(bytes)))
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Gif => "image/gif",
            Self::Webp => "image/webp",
        }
    }
}

/// The header chunk comes first: a width, a height and a bit depth.
fn png(bytes: &[u8]) -> Option<RasterFormat> {
    let header = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR")?;
    let header: &[u8; 13] = header.first_chunk()?;
    let sized = header[..4] != [0; 4] && header[4..8] != [0; 4];
    (sized && matches!(header[8], 1 | 2 | 4 | 8 | 16)).then_some(RasterFormat::Png)
}

/// The first segment states its length, and another marker follows it.
fn jpeg(bytes: &[u8]) -> Option<RasterFormat> {
    let [0xff, 0xd8, 0xff, 0xc0..=0xfe, high, low, ..] = *bytes else {
        return None;
    };
    let next = 4 + usize::from(u16::from_be_bytes([high, low]));
    matches!(bytes.get(next..)?, [0xff, 0xc0..=0xff, ..]).then_some(RasterFormat::Jpeg)
}

/// After the screen's size and its palette comes an extension or an image.
fn gif(bytes: &[u8]) -> Option<RasterFormat> {
    let screen = (bytes.strip_prefix(b"GIF89a")).or_else(|| bytes.strip_prefix(b"GIF87a"))?;
    let flags = screen.get(4)?;
    let palette = if flags & 0x80 == 0 {
        0
    } else {
        6 << (flags & 7)
    };
    matches!(
        screen.get(7 + palette..)?,
        [b',', ..] | [b'!', 0x01 | 0xf9 | 0xfe | 0xff, ..]
    )
    .then_some(RasterFormat::Gif)
}

/// The first chunk is a lossy frame, a lossless one or the extended header, each with its mark.
fn webp(bytes: &[u8]) -> Option<RasterFormat> {
    let chunk = bytes
        .strip_prefix(b"RIFF")?
        .get(4..)?
        .strip_prefix(b"WEBPVP8")?;
    matches!(
        chunk,
        [b' ', _, _, _, _, _, _, _, 0x9d, 0x01, 0x2a, ..]
            | [b'L', _, _, _, _, 0x2f, ..]
            | [b'X', 10, 0, 0, 0, ..]
    )
    .then_some(RasterFormat::Webp)
}

/// Whether `bytes` start as markup with an `svg` element. This only affects the wording of a
/// refusal.
fn looks_like_svg(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]).to_ascii_lowercase();
    let head = head.trim_start_matches('\u{feff}').trim_start();
    head.starts_with('<') && head.contains("<svg") && !head.contains("<html")
}

/// What an artifact's bytes are, as far as a report cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageKind {
    Raster(RasterFormat),
    Svg,
    Other,
}

impl ImageKind {
    pub fn of(bytes: &[u8]) -> Self {
        match RasterFormat::sniff(bytes) {
            Some(format) => Self::Raster(format),
            None if looks_like_svg(bytes) => Self::Svg,
            None => Self::Other,
        }
    }
}

/// Why screenshot `index` cannot show the artifact `name`. `found` is what that artifact is, if the
/// task has it, and `attached` names all that the task has.
pub fn screenshot_problem(
    index: usize,
    name: &str,
    found: Option<ImageKind>,
    attached: &[&str],
) -> Option<Problem> {
    let fault = match found {
        Some(ImageKind::Raster(_)) => return None,
        Some(ImageKind::Svg) => {
            "is an SVG, which can carry scripts. Attach it as a PNG, JPEG, GIF or WebP.".into()
        }
        Some(ImageKind::Other) => "is not an image: its bytes are not PNG, JPEG, GIF or WebP. \
             Attach the image itself, by `path` or `content_base64`."
            .into(),
        None => {
            let nearest = text::nearest(name, attached);
            let other = nearest.map(|name| format!(", or name the nearest one, {}", quoted(name)));
            format!(
                "is not attached to this task. Attach it with lazy_artifact_add first{}.",
                other.unwrap_or_default()
            )
        }
    };
    let place = format!("presentation.screenshots[{index}]");
    Some(Problem::new(
        place,
        format!("the artifact {} {fault}", quoted(name)),
    ))
}
