//! What the readers of all model formats share.

use super::error::Fault;
use super::file::Blob;
use super::folder::Folder;
use super::images;
use super::limits::{self, Budget};
use super::options::LoadOptions;
use crate::scene::{Image, Scene};
use rayon::prelude::*;
use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One model on its way into a scene.
pub struct Reading<'a> {
    pub options: LoadOptions<'a>,
    pub scene: &'a mut Scene,
    pub folder: Folder<'a>,
    pub budget: &'a mut Budget,
    pub warnings: Warnings,
    pub scene_names: Vec<String>,
    pub variant_names: Vec<String>,
    pub unsupported_extensions: Vec<String>,
}

/// An image that a model uses.
pub struct ImageRequest<'a> {
    /// The element or the line that names it.
    pub place: String,
    /// Its encoded bytes, or why they could not be found.
    pub blob: Result<Blob<'a>, String>,
}

/// What becomes of an image's pixels once decoding has shown that its file is sound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pixels {
    /// They are let go at once, so that only a few images are ever decoded at a time.
    Dropped,
    /// The reader is about to look at them.
    Kept,
}

impl Reading<'_> {
    pub fn warn(&mut self, place: impl ToString, problem: impl ToString) {
        self.warnings.push(Fault::new(place, problem));
    }

    /// Decodes in parallel, once all the headers have shown that the images fit in the budget.
    ///
    /// An image that cannot be found or decoded gets a warning, and None in the result.
    pub fn decode_images(&mut self, requests: Vec<ImageRequest>, pixels: Pixels) -> Result<Vec<Option<Image>>, Fault> {
        let (places, blobs): (Vec<_>, Vec<_>) =
            requests.into_iter().map(|request| (request.place, request.blob)).unzip();
        self.budget.spend(blobs.iter().flatten().map(Blob::unread_bytes).sum(), "images")?;
        let files: Vec<_> = blobs.into_par_iter().map(|blob| blob?.read()).collect();
        self.budget.spend(files.par_iter().flatten().map(|file| images::decoded_bytes(file)).sum(), "images")?;

        let progress = self.options.progress;
        let done_count = AtomicUsize::new(0);
        let decode = |file: Result<Cow<[u8]>, String>| {
            let mut image =
                file.and_then(|file| images::decode_image(file).map_err(|why| format!("cannot decode it: {why}")));
            if pixels == Pixels::Dropped {
                image = image.map(Image::without_pixels);
            }
            if let Some(report) = progress {
                report(done_count.fetch_add(1, Ordering::Relaxed) + 1, places.len());
            }
            image
        };
        // Images differ greatly in size, so each is a task of its own.
        let outcomes: Vec<_> = files.into_par_iter().with_max_len(1).map(decode).collect();

        for (outcome, place) in outcomes.iter().zip(places) {
            if let Err(why) = outcome {
                self.warn(place, format!("{why}; a placeholder stands in for it"));
            }
        }
        Ok(outcomes.into_iter().map(Result::ok).collect())
    }
}

/// A model's first warnings, and a count of the rest.
#[derive(Default)]
pub struct Warnings {
    shown: Vec<Fault>,
    /// The place of the first warning that is not shown.
    first_hidden_place: Option<String>,
    hidden_count: usize,
}

impl Warnings {
    pub fn push(&mut self, warning: Fault) {
        if self.shown.len() < limits::WARNINGS_PER_MODEL {
            self.shown.push(warning);
        } else {
            self.first_hidden_place.get_or_insert(warning.place);
            self.hidden_count += 1;
        }
    }

    /// If any warnings are hidden, a last one says how many.
    pub fn into_list(mut self) -> Vec<Fault> {
        if let Some(place) = self.first_hidden_place {
            let problem = format!("{} more warnings, from here on, are not shown", self.hidden_count);
            self.shown.push(Fault::new(place, problem));
        }
        self.shown
    }
}
