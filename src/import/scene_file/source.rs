//! A scene file that has been read: its text, where each item came from, and all that is needed to read the text again
//! after an edit without loading any model or image twice.

use super::address::{Address, ItemKind};
use super::assets::Assets;
use super::base::Base;
use super::document;
use super::environment::EnvironmentReader;
use super::origins::Origins;
use super::reader::Reader;
use crate::import::error::{Fault, ImportError};
use crate::import::file::File;
use crate::import::lessons::Lesson;
use crate::import::loader::{Loader, ModelFile};
use crate::import::options::{LoadOptions, ModelChoice};
use crate::import::outline::Outline;
use crate::import::text;
use crate::scene::{Camera, Scene};
use glam::{DAffine3, DVec3};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct Source {
    text: String,
    /// False for a bare model, a built-in scene or a lesson, until it is saved.
    is_on_disk: bool,
    allow_outside_files: bool,
    base: Option<Base>,
    assets: Assets,
    origins: Origins,
    environment: EnvironmentReader,
}

/// The ways to open a scene. Each fills the loader's scene, which must be empty.
impl Source {
    pub(in crate::import) fn read_file(file: &File, loader: &mut Loader) -> Result<Self, ImportError> {
        let path = file.path();
        if loader.options.variant.is_some() {
            let problem = "a scene file chooses its models' variants itself; write `variant` beside `model` or `base`";
            return Err(Fault::new("variant", problem).in_file(path));
        }
        if loader.options.scene.is_some() {
            let problem =
                "the choice of a scene is ignored, since a scene file makes its own; write `base_scene` in it";
            loader.warn(path, Fault::new("scene", problem));
        }
        loader.files.push(path.into());
        let bytes = file.read()?;
        let text = text::decode(&bytes).map_err(|fault| fault.in_file(path))?;
        let mut source = Self { is_on_disk: true, ..Self::unsaved(path.into(), text.into()) };
        source.read(loader).map_err(|fault| fault.in_file(path))?;
        // Only a bare model offers a choice of scenes and variants.
        loader.scene_names.clear();
        loader.variant_names.clear();
        Ok(source)
    }

    /// A model opened by itself is a scene file that has nothing but that `base`.
    pub(in crate::import) fn read_bare_model(file: ModelFile, loader: &mut Loader) -> Result<Self, ImportError> {
        let path = file.path().to_owned();
        let choice = ModelChoice { scene: loader.options.scene, variant: loader.options.variant };
        let base = Base::of_model(file, choice, loader)?;
        let mut source = Self::on_base(&path, base);
        if let Some(scene) = choice.scene {
            source.text += &format!("base_scene = {}\n", quoted(scene));
        }
        if let Some(variant) = choice.variant {
            source.text += &format!("variant = {}\n", quoted(variant));
        }
        // The user has seen no such text, so a line of it would mean nothing to them.
        source.read(loader).map_err(|fault| Fault::new("scene", fault.problem).in_file(&path))?;
        Ok(source)
    }

    /// So is a scene of the catalog.
    pub(in crate::import) fn read_built_in(name: &str, scene: Scene, loader: &mut Loader) -> Result<Self, ImportError> {
        let mut source = Self::on_base(Path::new(name), Base::of_built_in(scene, loader));
        source.read(loader).map_err(|fault| fault.in_file(source.path()))?;
        Ok(source)
    }

    /// A lesson is its own text, so saving it writes a copy, with the comments.
    pub(in crate::import) fn read_lesson(lesson: &Lesson, loader: &mut Loader) -> Result<Self, ImportError> {
        let mut source = Self::unsaved(Path::new(lesson.name).with_extension("toml"), lesson.text.into());
        source.read(loader).map_err(|fault| fault.in_file(source.path()))?;
        Ok(source)
    }

    fn unsaved(path: PathBuf, text: String) -> Self {
        Self { text, assets: Assets::new(path), ..Self::default() }
    }

    /// A file that is not yet written, beside its base and named after it.
    fn on_base(base_path: &Path, base: Base) -> Self {
        let base_name = base_path.file_name().unwrap_or_default().to_string_lossy();
        let text = format!("version = 1\nbase = {}\n", quoted(&base_name));
        Self { base: Some(base), ..Self::unsaved(base_path.with_extension("toml"), text) }
    }

    fn read(&mut self, loader: &mut Loader) -> Result<(), Fault> {
        self.allow_outside_files = loader.options.allow_outside_files;
        let Self { text, assets, origins, environment, base, .. } = self;
        let mut reader = Reader { loader, assets, origins, environment, base };
        document::parse(text, |document| reader.read(document))
    }
}

/// What the editor asks and does.
impl Source {
    /// Where the file is, or where it would be saved. Relative paths in it start from there.
    pub fn path(&self) -> &Path {
        self.assets.scene_file()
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
        self.base.as_ref().and_then(Base::tour).is_some()
    }

    /// The address of each of the scene's items of a kind. Scattered items and those of a level follow, and have none.
    pub fn origins(&self, kind: ItemKind) -> &[Option<Address>] {
        self.origins.addresses(kind)
    }

    /// The numbers in the scene of the items at an address. A node or a whole model can have several objects.
    pub fn items_at(&self, address: Address) -> Vec<u32> {
        let origins = self.origins(address.kind());
        if matches!(address, Address::Mesh { .. } | Address::Material { .. }) {
            return self.origins.objects_at(address, 0..origins.len()).into_iter().map(|id| id as u32).collect();
        }
        let belongs = |origin: Address| match address {
            Address::Table { kind: ItemKind::Object, index } => origin == address || origin.owner() == Some(index),
            _ => origin == address,
        };
        (0..).zip(origins).filter(|(_, origin)| origin.is_some_and(belongs)).map(|(id, _)| id).collect()
    }

    /// The nodes below one that follow it, and it itself. Empty for anything else.
    pub fn followers_of(&self, address: Address) -> Vec<u32> {
        let Address::Part { owner, kind: ItemKind::Object, number, copy: None } = address else { return Vec::new() };
        let family = self.origins.families.get(&owner).filter(|family| family.has_followers(number));
        family
            .map_or(Vec::new(), |family| family.outline.walk(Some(number)).into_iter().map(|(node, _)| node).collect())
    }

    /// As [`Source::items_at`], but for a node also the objects that follow it.
    pub fn items_moving_with(&self, address: Address) -> Vec<u32> {
        let followers: HashSet<u32> = self.followers_of(address).into_iter().skip(1).collect();
        let follows = |origin: Address| matches!(origin, Address::Part { owner, number, copy: None, .. } if owner == address.owner() && followers.contains(&number));
        let mut items = self.items_at(address);
        if !followers.is_empty() {
            let numbered = (0..).zip(self.origins(ItemKind::Object));
            items.extend(numbered.filter(|(_, origin)| origin.is_some_and(follows)).map(|(id, _)| id));
        }
        items
    }

    /// The narrowest address of an object: that of its mesh if its node has several.
    pub fn address_of_mesh(&self, object: u32) -> Option<Address> {
        let origins = self.origins(ItemKind::Object);
        let address = (*origins.get(object as usize)?)?;
        let Address::Part { owner, number: node, copy: None, .. } = address else { return Some(address) };
        let mesh_count =
            self.outline_of(owner).and_then(|outline| outline.nodes.get(&node)).map_or(0, |node| node.materials.len());
        let number = origins[..object as usize].iter().filter(|&&earlier| earlier == Some(address)).count() as u32;
        Some(if mesh_count > 1 { Address::Mesh { owner, node, number } } else { address })
    }

    /// Of the model that an `[[object]]` places, or with None of the base.
    pub fn outline_of(&self, owner: Option<u32>) -> Option<&Outline> {
        self.origins.families.get(&owner).map(|family| &*family.outline)
    }

    /// The address of each of the scene's brushes.
    pub fn brushes(&self) -> &[Address] {
        &self.origins.brushes
    }

    /// The number in the scene of the brush at an address.
    pub fn brush_at(&self, address: Address) -> Option<usize> {
        self.brushes().iter().position(|&brush| brush == address)
    }

    /// The name that the scene file or the model gives. An override finds its part by it.
    pub fn name_of(&self, address: Address) -> Option<&str> {
        self.origins.name_of(address)
    }

    /// The name that an override gives in its place, if any.
    pub fn label_of(&self, address: Address) -> Option<&str> {
        self.origins.labels.get(&address).map(String::as_str)
    }

    /// The position of a part's override among those of its owner.
    pub fn override_of(&self, address: Address) -> Option<u32> {
        self.origins.overrides.get(&address).copied()
    }

    /// The space that an item's keys are in.
    pub fn world_from_owner(&self, address: Address) -> DAffine3 {
        let world_from_model = address.owner().and_then(|owner| self.origins.world_from_models.get(&owner).copied());
        world_from_model.unwrap_or(DAffine3::from_translation(-self.scene_origin())) * self.inherited_movement(address)
    }

    /// What the overrides of the nodes above a part do to it, in its model's space.
    pub fn inherited_movement(&self, address: Address) -> DAffine3 {
        let fate = self.origins.families.get(&address.owner()).and_then(|family| family.fate_of(address));
        fate.unwrap_or_default().movement
    }

    /// The point of the file that is the scene's origin.
    pub fn scene_origin(&self) -> DVec3 {
        self.origins.scene_origin
    }

    /// The text was opened from a file that only kept it safe. It has yet to be saved.
    pub fn set_unsaved(&mut self) {
        self.is_on_disk = false;
    }

    /// The text has been written to a file. Its items are the same as before, so it need not be read again.
    pub fn set_saved(&mut self, path: &Path, text: String, camera: Option<Camera>) {
        self.assets.move_scene_file(path);
        self.origins.camera = camera.or(self.origins.camera);
        self.text = text;
        self.is_on_disk = true;
    }

    /// Replaces all that the editor can change by what another text says, and returns its warnings. `scene` must be the
    /// one that this source was read into. After an error it is half filled, until a sound text is read.
    pub fn read_again(&mut self, text: String, scene: &mut Scene) -> Result<Vec<String>, ImportError> {
        let options =
            LoadOptions { allow_outside_files: self.allow_outside_files, move_origin: true, ..LoadOptions::default() };
        let mut loader = Loader { scene: std::mem::take(scene), ..Loader::new(options) };
        self.text = text;
        self.origins = Origins::default();
        let Self { text, assets, origins, environment, base, .. } = self;
        let mut reader = Reader { loader: &mut loader, assets, origins, environment, base };
        let outcome = document::parse(text, |document| reader.read_again(document));
        *scene = loader.scene;
        outcome.map(|()| loader.warnings).map_err(|fault| fault.in_file(self.path()))
    }
}

/// As a TOML string. JSON's escapes are all TOML's too, but TOML also forbids a bare delete character.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
