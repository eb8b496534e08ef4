//! Putting other files to use: a model, a panorama, an image or a light's profile.

use super::document::{self, Location, position, table_of};
use super::{EditError, Editor, EnvironmentKeys, paths, tidy};
use crate::import::{Address, ItemKind};
use crate::render::Renderer;
use crate::scene::LightKind;
use crate::scene::paint::Stamp;
use glam::{UVec2, Vec2};
use std::path::Path;

const IMAGE_ENDINGS: &[&str] = &["png", "jpg", "jpeg", "webp", "tga", "bmp"];

/// What a file is chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileUse {
    /// It is placed on the surface in the middle of the picture.
    Model,
    Panorama,
    /// A key of an item.
    Key(Address, &'static str),
}

impl FileUse {
    /// What to call such a file, and the endings that it may have.
    pub fn kind(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Model => ("a model", &["gltf", "glb", "obj"]),
            Self::Panorama => ("a panorama", &["hdr", "exr"]),
            Self::Key(_, "ies") => ("an IES profile", &["ies"]),
            Self::Key(..) => ("an image", IMAGE_ENDINGS),
        }
    }

    pub fn takes(self, path: &Path) -> bool {
        path.extension().is_some_and(|ending| self.kind().1.iter().any(|known| ending.eq_ignore_ascii_case(known)))
    }
}

/// A key of an item that names a file.
#[derive(Clone, Debug)]
pub struct FileSlot {
    pub key: &'static str,
    /// None if the item's table does not have the key.
    pub name: Option<String>,
    /// What it can name in place of a file.
    pub built_in: Vec<&'static str>,
}

impl Editor {
    pub fn file_slots(&mut self, renderer: &Renderer, address: Address) -> Vec<FileSlot> {
        let light = || Some(renderer.scene().lights[*self.source.items_at(address).first()? as usize].kind);
        let keys: &[&str] = match address.kind() {
            ItemKind::Decal => &["texture", "normal_map"],
            ItemKind::Object if matches!(address, Address::Brush { .. }) => &["texture", "normal_map"],
            ItemKind::Light => match light() {
                Some(LightKind::Spot { .. }) => &["texture", "ies"],
                Some(LightKind::Directional) | None => &[],
                Some(_) => &["ies"],
            },
            _ => &[],
        };
        let table = Location::of(address, &self.source).and_then(|location| self.document().ok()?.table(location));
        let slot = |&key: &&'static str| FileSlot {
            key,
            name: table.as_deref().and_then(|table| document::get(table, key)?.as_str()).map(String::from),
            built_in: if key == "ies" { Vec::new() } else { Stamp::NAMED.map(|(name, _)| name).into() },
        };
        keys.iter().map(slot).collect()
    }

    /// `path` is as the user gave it, and not yet from the scene file. Returns the warnings that it has brought.
    pub fn use_file(
        &mut self,
        renderer: &mut Renderer,
        purpose: FileUse,
        path: &Path,
    ) -> Result<Vec<String>, EditError> {
        let name = paths::name_from(self.source.path(), path);
        let old_warnings = self.warnings.clone();
        self.end_gesture();
        match purpose {
            FileUse::Model => self.add_model(renderer, name)?,
            FileUse::Panorama => {
                let keys = EnvironmentKeys { map: Some(name), intensity: 1.0, ..self.environment(renderer) };
                self.set_environment(renderer, &keys)?;
            }
            FileUse::Key(address, key) => self.set_word(renderer, address, key, Some(&name))?,
        }
        self.end_gesture();
        Ok(self.warnings.iter().filter(|warning| !old_warnings.contains(warning)).cloned().collect())
    }

    /// None removes the key.
    pub fn set_word(
        &mut self,
        renderer: &mut Renderer,
        address: Address,
        key: &'static str,
        word: Option<&str>,
    ) -> Result<(), EditError> {
        self.set(renderer, vec![(address, vec![(key, word.map(Into::into))])])
    }

    fn add_model(&mut self, renderer: &mut Renderer, name: String) -> Result<(), EditError> {
        let line_of_sight = renderer.view(UVec2::ONE).ray_at(Vec2::ZERO);
        let point = renderer.solids().pick(&line_of_sight).map_or(renderer.camera().look_at, |hit| hit.point);
        let place = position(point.map(|metres| tidy(metres, 5)), self.source.scene_origin());
        let kind = ItemKind::Object;
        let table = table_of(vec![("model", name.into()), ("position", place)]);
        let added = self.change(renderer, Some(kind), |document, _| document.append(None, kind.key(), table))?;
        self.selection = added.map(|location| Address::Table { kind, index: location.index }).into();
        Ok(())
    }
}
