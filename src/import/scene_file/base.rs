//! `base`: a built-in scene or a model that the file starts from, opened as it would be by itself.

use crate::geometry::Aabb;
use crate::import::error::ImportError;
use crate::import::loader::{Loader, ModelFile};
use crate::import::model::{Model, Placement};
use crate::import::options::ModelChoice;
use crate::import::outline::Outline;
use crate::scene::{Auto, Brush, Camera, Decal, Environment, Light, Object, Probe, Scene, Terrain, Tour};
use glam::DAffine3;
use std::mem::take;
use std::sync::Arc;

/// The items of a base, kept apart so that each reading of the file can start from them again.
///
/// Its meshes, materials, images, environment and settings are in the scene already.
#[derive(Clone, Debug)]
pub enum Base {
    BuiltIn(BuiltInItems),
    Model(Model),
}

#[derive(Clone, Debug)]
pub struct BuiltInItems {
    objects: Vec<Object>,
    lights: Vec<Light>,
    decals: Vec<Decal>,
    probes: Vec<Probe>,
    brushes: Vec<Brush>,
    named_cameras: Vec<(String, Camera)>,
    camera: Camera,
    tour: Option<Tour>,
    terrain: Option<Box<Terrain>>,
}

impl Base {
    /// Replaces the loader's scene, which must be empty.
    pub fn of_built_in(mut scene: Scene, loader: &mut Loader) -> Self {
        let items = BuiltInItems {
            objects: take(&mut scene.objects),
            lights: take(&mut scene.lights),
            decals: take(&mut scene.decals),
            probes: take(&mut scene.probes),
            brushes: take(&mut scene.brushes),
            named_cameras: take(&mut scene.named_cameras),
            camera: scene.camera,
            tour: scene.tour.take(),
            terrain: scene.terrain.take().map(Box::new),
        };
        loader.scene = scene;
        Self::BuiltIn(items)
    }

    pub fn of_model(file: ModelFile, choice: ModelChoice, loader: &mut Loader) -> Result<Self, ImportError> {
        let model = loader.read_model(file, choice)?;
        if model.lights.is_empty() {
            loader.scene.environment = Environment::studio();
        } else {
            loader.scene.settings.exposure = Auto::Auto;
        }
        Ok(Self::Model(model))
    }

    /// A model's cameras are not here: they are among the scene's named ones.
    pub fn camera(&self) -> Option<Camera> {
        match self {
            Self::BuiltIn(items) => Some(items.camera),
            Self::Model(_) => None,
        }
    }

    /// What to frame in place of the whole scene, which a model's strays would make thousands of kilometres wide.
    pub fn bounds_without_strays(&self, scene: &Scene) -> Option<Aabb> {
        let Self::Model(model) = self else { return None };
        let world_from_model = DAffine3::from_translation(model.origin - scene.origin).as_affine3a();
        model.has_strays.then(|| model.bounds.transformed(&world_from_model))
    }

    pub fn tour(&self) -> Option<&Tour> {
        match self {
            Self::BuiltIn(items) => items.tour.as_ref(),
            Self::Model(_) => None,
        }
    }

    pub fn terrain(&self) -> Option<&Terrain> {
        match self {
            Self::BuiltIn(items) => items.terrain.as_deref(),
            Self::Model(_) => None,
        }
    }

    pub fn outline(&self) -> Arc<Outline> {
        match self {
            Self::BuiltIn(_) => Arc::default(),
            Self::Model(model) => model.outline.clone(),
        }
    }

    pub fn is_animated(&self) -> bool {
        matches!(self, Self::Model(model) if model.player.is_some())
    }

    /// Puts the items into the scene's lists, which must be empty.
    pub fn place(&self, scene: &mut Scene) {
        match self {
            Self::BuiltIn(items) => {
                scene.objects.clone_from(&items.objects);
                scene.lights.clone_from(&items.lights);
                scene.decals.clone_from(&items.decals);
                scene.probes.clone_from(&items.probes);
                scene.brushes.clone_from(&items.brushes);
                scene.named_cameras.clone_from(&items.named_cameras);
            }
            Self::Model(model) => {
                let world_from_file = DAffine3::from_translation(-scene.origin);
                model.place(&Placement { world_from_file, ..Placement::default() }, scene);
            }
        }
    }
}
