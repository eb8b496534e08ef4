//! Where a model's bytes are: the GLB chunk, data URIs, files beside it, and compressed views.

use super::json::{Document, Whole};
use super::{lookup, meshopt};
use crate::import::Fault;
use crate::import::folder::Folder;
use crate::import::reading::{Reading, Source};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::BTreeSet;

pub fn locate(uri: &str, folder: &mut Folder) -> Result<Source<'static>, String> {
    let after =
        |scheme: &str| uri.split_at_checked(scheme.len()).filter(|(start, _)| start.eq_ignore_ascii_case(scheme));
    if let Some((_, data)) = after("data:") {
        return decode_data(data).map(|bytes| Source::Bytes(bytes.into()));
    }
    let path = after("file:///").map_or(uri, |_| &uri["file://".len()..]);
    // Not every exporter escapes, so `100%25.png` may be just that.
    folder.find(&[&percent_decode_str(path).decode_utf8_lossy(), path]).map(Source::File)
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
    /// For each buffer view, its bytes if it was compressed.
    inflated: Vec<Option<Vec<u8>>>,
}

impl<'a> Container<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<&'a [u8]>, reading: &mut Reading) -> Result<Self, Fault> {
        let compressions = || document.buffer_views.iter().map(|view| view.extensions.meshopt.as_ref());
        // The buffer that a compressed view falls back on need not exist.
        let read_from = document.buffer_views.iter().zip(compressions());
        let used: BTreeSet<_> =
            read_from.map(|(view, meshopt)| meshopt.map_or(view.buffer, |own| own.buffer)).collect();
        let fault = |index: usize, why| Fault::new(format!("buffers[{index}]"), why);
        let mut sources = Vec::new();
        for (index, buffer) in document.buffers.iter().enumerate() {
            sources.push(match buffer.uri.as_ref().filter(|uri| !uri.is_empty() && used.contains(&Whole(index))) {
                Some(uri) => locate(uri, &mut reading.folder).map_err(|why| fault(index, why))?,
                None => Source::Bytes(binary_chunk.filter(|_| index == 0).unwrap_or_default().into()),
            });
        }
        reading.budget.spend(sources.iter().map(Source::unread_bytes).sum(), "buffers")?;
        let inflated_bytes = compressions().flatten().map(meshopt::inflated_bytes).fold(0, u64::saturating_add);
        reading.budget.spend(inflated_bytes, "bufferViews")?;

        let buffers =
            sources.into_iter().enumerate().map(|(index, source)| source.read().map_err(|why| fault(index, why)));
        let container = Self { document, buffers: buffers.collect::<Result<_, _>>()?, inflated: Vec::new() };
        let inflate = |(index, view): (usize, &super::json::BufferView)| {
            let Some(own) = &view.extensions.meshopt else { return Ok(None) };
            let place = format!("bufferViews[{index}]");
            let compressed = container.range(own.buffer, own.byte_offset, own.byte_length, &place)?;
            let problem = |why| Fault::new(&place, format!("cannot decode its meshopt data: {why}"));
            meshopt::inflate(own, compressed).map(Some).map_err(problem)
        };
        let inflated = super::in_order(document.buffer_views.par_iter().enumerate().map(inflate))?;
        Ok(Self { inflated, ..container })
    }

    /// The bytes of a buffer view, and its stride.
    pub fn view(&self, index: Whole, user: &str) -> Result<(&[u8], Option<usize>), Fault> {
        let view = lookup(&self.document.buffer_views, "bufferViews", index, user)?;
        let bytes = match &self.inflated[index.0] {
            Some(bytes) => bytes,
            None => self.range(view.buffer, view.byte_offset, view.byte_length, &format!("bufferViews[{index}]"))?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    fn range(&self, buffer: Whole, offset: Whole, length: Whole, place: &str) -> Result<&[u8], Fault> {
        let bytes = lookup(&self.buffers, "buffers", buffer, place)?;
        bytes.get(offset.0..).and_then(|rest| rest.get(..length.0)).ok_or_else(|| {
            Fault::new(place, format!("it runs past the end of buffers[{buffer}], which has {} bytes", bytes.len()))
        })
    }
}
