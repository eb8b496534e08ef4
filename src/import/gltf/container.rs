//! Where a model's bytes are: GLB chunks, data URIs and files beside it.

use super::json::Document;
use super::lookup;
use crate::import::{Fault, read_file};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::borrow::Cow;
use std::path::{Component, Path};

/// Splits a GLB into its JSON and binary chunks. Anything else is all JSON.
pub fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let cut_short = || Fault::new("GLB header", "the file is cut short; export or copy it again");
    let word = |offset: usize| {
        file.get(offset..).and_then(<[u8]>::first_chunk).map(|&bytes| u32::from_le_bytes(bytes) as usize)
    };
    let version = word(4).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(Fault::new("GLB header", format!("this is version {version}; export it as glTF 2.0")));
    }
    let chunk = |offset: usize| file.get(offset + 8..)?.get(..word(offset)?);
    let json = chunk(12).ok_or_else(cut_short)?;
    let binary_offset = 20 + json.len().next_multiple_of(4);
    let has_binary = file.get(binary_offset + 4..binary_offset + 8) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(binary_offset).ok_or_else(cut_short)).transpose()?))
}

/// Fetches what a model's URIs name.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub model: &'a Path,
    pub allow_outside_files: bool,
}

impl Folder<'_> {
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>, String> {
        let unescaped = |text| percent_encoding::percent_decode_str(text);
        if let Some(data) = uri.strip_prefix("data:") {
            let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
            return match data.split_once(',').ok_or("its data URI has no comma")? {
                (header, text) if header.ends_with("base64") => {
                    GeneralPurpose::new(&base64::alphabet::STANDARD, config)
                        .decode(text)
                        .map_err(|error| format!("its data URI is damaged: {error}"))
                }
                (_, text) => Ok(unescaped(text).collect()),
            };
        }
        let name = unescaped(uri).decode_utf8_lossy().replace('\\', "/");
        if name.contains("://") || name.starts_with("//") {
            return Err(format!("`{uri}` is not a file beside the model, and nothing is fetched from a network"));
        }
        if !self.allow_outside_files && leaves_folder(Path::new(&name)) {
            return Err(format!("`{uri}` is outside the model's folder; pass --allow-outside-files to read it"));
        }
        read_file(&self.model.with_file_name("").join(name)).map_err(|error| error.to_string())
    }
}

fn leaves_folder(relative: &Path) -> bool {
    let step = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    relative.components().try_fold(0, step).is_none()
}

/// A document with its buffers loaded.
pub struct Container<'a> {
    pub document: &'a Document,
    pub folder: Folder<'a>,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Container<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<&'a [u8]>, folder: Folder<'a>) -> Result<Self, Fault> {
        let load = |(index, buffer): (usize, &super::json::Buffer)| match &buffer.uri {
            Some(uri) => folder.fetch(uri).map(Cow::Owned).map_err(|why| Fault::new(format!("buffers[{index}]"), why)),
            // Some extensions declare buffers that hold nothing; that is a fault only if one is read.
            None => Ok(Cow::Borrowed(binary_chunk.filter(|_| index == 0).unwrap_or_default())),
        };
        Ok(Self { document, folder, buffers: document.buffers.iter().enumerate().map(load).collect::<Result<_, _>>()? })
    }

    /// The bytes of a buffer view, and its stride.
    pub fn view(&self, index: usize, user: &str) -> Result<(&[u8], Option<usize>), Fault> {
        let view = lookup(&self.document.buffer_views, "bufferViews", index, user)?;
        let place = format!("bufferViews[{index}]");
        let buffer = lookup(&self.buffers, "buffers", view.buffer, &place)?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length)).ok_or_else(|| {
            Fault::new(
                place,
                format!("it runs past the end of buffers[{}], which has {} bytes", view.buffer, buffer.len()),
            )
        })?;
        Ok((bytes, view.byte_stride.filter(|&stride| stride > 0)))
    }
}
