//! What reading a scene file leaves behind: where each item came from, and all that is needed to read the text again
//! after an edit without loading any model or image twice.

use super::{Assets, Base, Reader, parse};
use crate::import::{ImportError, LoadOptions, Loaded};
use crate::scene::{Camera, Scene, limits};
use glam::Affine3A;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Object,
    Light,
    Decal,
    Probe,
}

impl ItemKind {
    pub const ALL: [Self; 4] = [Self::Object, Self::Light, Self::Decal, Self::Probe];

    /// In a scene file.
    pub fn key(self) -> &'static str {
        ["object", "light", "decal", "probe"][self as usize]
    }

    pub(super) fn check_count(self, count: usize) -> Result<(), String> {
        let limit = [limits::OBJECTS, limits::LIGHTS, limits::DECALS, limits::PROBES][self as usize];
        if count <= limit as usize {
            Ok(())
        } else {
            Err(format!("this makes {count} {}s, and the limit is {limit}", self.key()))
        }
    }

    pub fn count_in(self, scene: &Scene) -> usize {
        [scene.objects.len(), scene.lights.len(), scene.decals.len(), scene.probes.len()][self as usize]
    }
}

/// Names an item by what the file says, and so stays the same when other items come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// One of the file's own tables. An `[[object]]` that places a model stands for all of it.
    Table { kind: ItemKind, index: u32 },
    /// A node of a model, or an item of a built-in scene.
    Part {
        /// The `[[object]]` that places the model. None for the file's `base`.
        owner: Option<u32>,
        kind: ItemKind,
        number: u32,
        /// For a copy, the override that makes it.
        copy: Option<u32>,
    },
}

impl Address {
    pub fn kind(self) -> ItemKind {
        let (Self::Table { kind, .. } | Self::Part { kind, .. }) = self;
        kind
    }

    pub fn owner(self) -> Option<u32> {
        if let Self::Part { owner, .. } = self { owner } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// For each kind and item. None for a deleted item whose place a clip still needs.
    pub(super) addresses: [Vec<Option<Address>>; 4],
    pub(super) names: HashMap<Address, String>,
    pub(super) overrides: HashMap<Address, u32>,
    pub(super) world_from_models: HashMap<u32, Affine3A>,
    pub(super) camera: Option<Camera>,
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    /// Relative paths start from its folder. For a bare model or a built-in scene, no such file exists yet.
    pub(super) path: PathBuf,
    pub(super) is_on_disk: bool,
    pub(super) text: String,
    pub(super) allow_outside_files: bool,
    pub(super) assets: Assets,
    pub(super) origins: Origins,
}

impl Source {
    /// A file that is not yet written, beside `path` and named after it.
    pub(super) fn on_base(path: &Path, base_name: &str, base: Base) -> Self {
        // A JSON string is also a TOML string.
        let text = format!("version = 1\nbase = {}\n", serde_json::Value::from(base_name));
        let mut source = Self { path: path.with_extension("toml"), text, ..Default::default() };
        source.assets.base = Some(base);
        source
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_on_disk(&self) -> bool {
        self.is_on_disk
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The camera that the file states, or its built-in base does.
    pub fn camera(&self) -> Option<Camera> {
        self.origins.camera
    }

    pub fn has_base_tour(&self) -> bool {
        self.assets.base.as_ref().is_some_and(|base| base.tour.is_some())
    }

    /// For each of the scene's items of a kind, up to the scattered ones and those of a level.
    pub fn origins(&self, kind: ItemKind) -> &[Option<Address>] {
        &self.origins.addresses[kind as usize]
    }

    /// The numbers in the scene of the items at an address. A node or a whole model can have several objects.
    pub fn items_at(&self, address: Address) -> Vec<u32> {
        let whole_model =
            if let Address::Table { kind: ItemKind::Object, index } = address { Some(index) } else { None };
        let belongs = |origin: Address| origin == address || whole_model.is_some() && origin.owner() == whole_model;
        (0..)
            .zip(self.origins(address.kind()))
            .filter(|(_, origin)| origin.is_some_and(belongs))
            .map(|(id, _)| id)
            .collect()
    }

    /// The name that the scene file or the model gives.
    pub fn name_of(&self, address: Address) -> Option<&str> {
        self.origins.names.get(&address).map(String::as_str)
    }

    /// The position of a part's override among those of its owner.
    pub fn override_of(&self, address: Address) -> Option<u32> {
        self.origins.overrides.get(&address).copied()
    }

    /// The space that an item's keys are in.
    pub fn world_from_owner(&self, address: Address) -> Affine3A {
        address.owner().and_then(|owner| self.origins.world_from_models.get(&owner).copied()).unwrap_or_default()
    }

    /// The text has been written to a file. Its items are the same as before, so it need not be read again.
    pub fn set_saved(&mut self, path: &Path, text: String, camera: Option<Camera>) {
        self.assets.paths.clear();
        self.origins.camera = camera.or(self.origins.camera);
        (self.path, self.text, self.is_on_disk) = (path.into(), text, true);
    }

    /// Replaces the scene's objects, lights, decals, probes and tour by those of another text. `scene` must be the one
    /// that this source was read into. After an error it is half filled, until a sound text is read.
    pub fn read_again(&mut self, text: String, scene: &mut Scene) -> Result<(), ImportError> {
        let options = LoadOptions { allow_outside_files: self.allow_outside_files, ..Default::default() };
        let mut loaded = Loaded::from(std::mem::take(scene));
        self.origins = Origins::default();
        let mut reader = Reader {
            path: &self.path,
            options,
            loaded: &mut loaded,
            assets: &mut self.assets,
            origins: &mut self.origins,
        };
        let outcome = parse(&text, |root| reader.read_again(root)).map_err(|fault| fault.in_file(&self.path));
        (*scene, self.text) = (loaded.scene, text);
        outcome
    }
}
