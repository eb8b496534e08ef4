//! Where a model's bytes are: the GLB chunk, data URIs, files beside it, and compressed views.

use super::faults::{collect_in_order, lookup};
use super::json::{BufferView, Document, Meshopt, Whole};
use super::meshopt;
use crate::import::error::Fault;
use crate::import::file::Blob;
use crate::import::folder::Folder;
use crate::import::reading::Reading;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::BTreeSet;

/// Finds what the URI of a buffer or an image stands for.
pub fn locate<'a>(uri: &str, folder: &mut Folder<'a>) -> Result<Blob<'a>, String> {
    if let Some(data) = strip_scheme(uri, "data:") {
        return decode_data(data).map(|bytes| Blob::Embedded(bytes.into()));
    }
    let path = path_in(uri);
    // Not every exporter escapes, so `100%25.png` may be the file's very name.
    folder.find(&percent_decode_str(path).decode_utf8_lossy(), &[path]).map(Blob::External)
}

/// Notes the file of every buffer and image, used or not.
pub fn note_named_files(document: &Document, folder: &mut Folder) {
    let of_buffers = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let of_images = document.images.iter().filter_map(|image| image.uri.as_deref());
    for uri in of_buffers.chain(of_images) {
        if strip_scheme(uri, "data:").is_none() {
            let path = path_in(uri);
            folder.named.add(path);
            folder.named.add(&percent_decode_str(path).decode_utf8_lossy());
        }
    }
}

fn path_in(uri: &str) -> &str {
    match strip_scheme(uri, "file://") {
        Some(path) if path.starts_with('/') => path,
        _ => uri,
    }
}

fn strip_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    let (start, rest) = uri.split_at_checked(scheme.len())?;
    start.eq_ignore_ascii_case(scheme).then_some(rest)
}

fn decode_data(data: &str) -> Result<Vec<u8>, String> {
    let (header, text) = data.split_once(',').ok_or("its data URI has no comma")?;
    let mut bytes: Vec<_> = Cow::from(percent_decode_str(text)).into_owned();
    if !header.to_ascii_lowercase().ends_with("base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let engine = GeneralPurpose::new(&base64::alphabet::STANDARD, config.with_decode_allow_trailing_bits(true));
    engine.decode(bytes).map_err(|error| format!("its data URI is damaged: {error}"))
}

/// A document with its buffers loaded.
pub struct Container<'a> {
    pub document: &'a Document,
    buffers: Vec<Cow<'a, [u8]>>,
    /// For each buffer view, its decoded bytes if it was compressed.
    inflated: Vec<Option<Vec<u8>>>,
}

/// The content of a buffer view.
pub struct View<'a> {
    pub bytes: &'a [u8],
    /// The bytes from one element to the next. None if the elements are packed.
    pub stride: Option<usize>,
}

impl<'a> Container<'a> {
    pub fn new<'r: 'a>(
        document: &'a Document,
        binary_chunk: Option<Blob<'a>>,
        reading: &mut Reading<'r>,
    ) -> Result<Self, Fault> {
        let blobs = locate_buffers(document, binary_chunk, &mut reading.folder)?;
        reading.budget.spend(blobs.iter().map(Blob::unread_bytes).sum(), "buffers")?;
        let compressed_views = document.buffer_views.iter().filter_map(compression_of);
        let inflated_bytes = compressed_views.map(meshopt::inflated_bytes).fold(0, u64::saturating_add);
        reading.budget.spend(inflated_bytes, "bufferViews")?;

        let mut container = Self { document, buffers: Vec::new(), inflated: Vec::new() };
        for (index, blob) in blobs.into_iter().enumerate() {
            container.buffers.push(blob.read().map_err(|why| buffer_fault(index, why))?);
        }
        let views = (0..document.buffer_views.len()).into_par_iter();
        container.inflated = collect_in_order(views.map(|index| container.inflate(index)))?;
        Ok(container)
    }

    pub fn view(&self, index: Whole, user: &str) -> Result<View<'_>, Fault> {
        let view = lookup(&self.document.buffer_views, "bufferViews", index, user)?;
        let bytes = match &self.inflated[index.0] {
            Some(bytes) => bytes,
            None => self.range(view.buffer, view.byte_offset, view.byte_length, &format!("bufferViews[{index}]"))?,
        };
        Ok(View { bytes, stride: view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0) })
    }

    /// None for a view that is not compressed.
    fn inflate(&self, view_index: usize) -> Result<Option<Vec<u8>>, Fault> {
        let Some(compression) = compression_of(&self.document.buffer_views[view_index]) else { return Ok(None) };
        let place = format!("bufferViews[{view_index}]");
        let compressed = self.range(compression.buffer, compression.byte_offset, compression.byte_length, &place)?;
        let inflated = meshopt::inflate(compression, compressed);
        inflated.map(Some).map_err(|why| Fault::new(place, format!("cannot decode its meshopt data: {why}")))
    }

    fn range(&self, buffer: Whole, offset: Whole, length: Whole, place: &str) -> Result<&[u8], Fault> {
        let bytes = lookup(&self.buffers, "buffers", buffer, place)?;
        bytes.get(offset.0..).and_then(|rest| rest.get(..length.0)).ok_or_else(|| {
            Fault::new(place, format!("it runs past the end of buffers[{buffer}], which has {} bytes", bytes.len()))
        })
    }
}

fn compression_of(view: &BufferView) -> Option<&Meshopt> {
    view.extensions.meshopt.as_ref()
}

/// One for each buffer. A buffer that no view reads is not looked for: a compressed view's fallback need not exist.
fn locate_buffers<'a, 'r: 'a>(
    document: &Document,
    mut binary_chunk: Option<Blob<'a>>,
    folder: &mut Folder<'r>,
) -> Result<Vec<Blob<'a>>, Fault> {
    let buffer_of = |view: &BufferView| compression_of(view).map_or(view.buffer, |compression| compression.buffer);
    let used: BTreeSet<_> = document.buffer_views.iter().map(buffer_of).collect();
    let mut blobs: Vec<Blob<'a>> = Vec::new();
    for (index, buffer) in document.buffers.iter().enumerate() {
        let uri = buffer.uri.as_deref().unwrap_or_default();
        if !uri.is_empty() && used.contains(&Whole(index)) {
            blobs.push(locate(uri, folder).map_err(|why| buffer_fault(index, why))?);
        } else {
            // Only the first buffer can be a GLB file's binary chunk.
            let chunk = binary_chunk.take_if(|_| index == 0);
            blobs.push(chunk.unwrap_or(Blob::Embedded(Cow::default())));
        }
    }
    Ok(blobs)
}

fn buffer_fault(index: usize, problem: String) -> Fault {
    Fault::new(format!("buffers[{index}]"), problem)
}
