//! Reading the images of a change.

use super::Reviews;
use crate::base::Result;
use crate::diff::{Entry, LfsPointer, Side};
use crate::report::RasterFormat;

/// A larger image in Git LFS is not read.
const MAX_LFS_BYTES: u64 = 32 << 20;

/// A file in Git LFS may be large or absent, so it is looked for only if its name ends like this.
const ENDINGS: [&[u8]; 5] = [b".gif", b".jpeg", b".jpg", b".png", b".webp"];

/// One side of a changed image.
#[derive(Debug)]
pub enum Image {
    Raster(RasterFormat, Vec<u8>),
    /// In Git LFS with this size, and this repository has no intact copy.
    NotFetched(u64),
    /// In Git LFS with this size, which is too large to show.
    TooLarge(u64),
}

#[doc(hidden)]
impl Reviews {
    /// `None` if the file has no such side, or that is no image.
    pub fn image(&self, entry: &Entry, side: Side) -> Result<Option<Image>> {
        let raster = |bytes: Vec<u8>| Some(Image::Raster(RasterFormat::sniff(&bytes)?, bytes));
        let Some(stored) = self.objects.file_bytes(entry, side)? else {
            return Ok(None);
        };
        let name = entry.path.file_name().to_ascii_lowercase();
        let is_named = ENDINGS.iter().any(|ending| name.ends_with(ending));
        Ok(match LfsPointer::parse(&stored).filter(|_| is_named) {
            None => raster(stored),
            Some(pointer) if pointer.size > MAX_LFS_BYTES => Some(Image::TooLarge(pointer.size)),
            Some(pointer) => (self.git.lfs_object(&pointer)?)
                .map_or(Some(Image::NotFetched(pointer.size)), raster),
        })
    }
}
