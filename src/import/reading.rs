//! What the readers of all model formats share.

use super::folder::Folder;
use super::limits::Budget;
use super::{Fault, LoadOptions, images, read_file};
use crate::scene::{Image, Scene};
use rayon::prelude::*;
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One model on its way into a scene.
pub struct Reading<'a> {
    pub options: LoadOptions<'a>,
    pub scene: &'a mut Scene,
    pub folder: Folder,
    pub budget: Budget,
    pub warnings: Vec<Fault>,
    pub scene_names: Vec<String>,
    pub unsupported_extensions: Vec<String>,
}

/// Bytes that are at hand, or in a file that has not yet been read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source<'a> {
    Bytes(Cow<'a, [u8]>),
    File(PathBuf),
}

impl<'a> Source<'a> {
    pub fn unread_bytes(&self) -> u64 {
        match self {
            Self::Bytes(_) => 0,
            Self::File(path) => path.metadata().map_or(0, |file| file.len()),
        }
    }

    pub fn read(self) -> Result<Cow<'a, [u8]>, String> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            Self::File(path) => read_file(&path).map(Cow::Owned).map_err(|error| error.to_string()),
        }
    }
}

/// An image that a model uses, and the element that names it.
pub type ImageRequest<'a> = (String, Result<Source<'a>, String>);

impl Reading<'_> {
    pub fn warn(&mut self, place: impl ToString, problem: impl ToString) {
        self.warnings.push(Fault::new(place, problem));
    }

    /// Decodes in parallel, once all the headers have shown that the images fit. One that fails gets a warning.
    pub fn decode_images(&mut self, requests: Vec<ImageRequest>) -> Result<Vec<Option<Image>>, Fault> {
        let (places, sources): (Vec<_>, Vec<_>) = requests.into_iter().unzip();
        self.budget.spend(sources.iter().flatten().map(Source::unread_bytes).sum(), "images")?;
        let files: Vec<_> = sources.into_par_iter().map(|source| source?.read()).collect();
        let sizes = files.par_iter().flatten().filter_map(|file| images::size_of(file).ok());
        self.budget.spend(sizes.map(|size| 4 * u64::from(size.x) * u64::from(size.y)).sum(), "images")?;

        let (done, progress) = (AtomicUsize::new(0), self.options.progress);
        let decode = |file: Result<Cow<[u8]>, String>| {
            let image =
                file.and_then(|file| images::decode_image(&file).map_err(|why| format!("cannot decode it: {why}")));
            progress.inspect(|report| report(done.fetch_add(1, Ordering::Relaxed) + 1, places.len()));
            image
        };
        let images: Vec<_> = files.into_par_iter().with_max_len(1).map(decode).collect();
        let accept = |(image, place): (Result<Image, String>, _)| {
            image.map_err(|why| self.warn(place, format!("{why}; a placeholder stands in for it"))).ok()
        };
        Ok(images.into_iter().zip(places).map(accept).collect())
    }
}
