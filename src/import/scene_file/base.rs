//! `base`: a built-in scene or a model that the file starts from, opened as it would be by itself.

use super::Reader;
use super::overrides::Placed;
use super::table::Table;
use crate::import::model::{Model, Placement};
use crate::import::{Fault, ImportError, LoadOptions, Loaded, read_model};
use crate::scene::{Auto, Camera, Decal, Environment, Probe, Scene, Tour};
use std::mem::take;
use std::path::Path;

/// Its items. Its meshes, brushes, environment and settings are in the scene already.
#[derive(Clone, Debug, Default)]
pub struct Base {
    model: Model,
    decals: Vec<Decal>,
    probes: Vec<Probe>,
    /// Only a built-in scene has one.
    pub camera: Option<Camera>,
    pub tour: Option<Tour>,
}

impl Base {
    /// `loaded` must be empty.
    pub fn of_built_in(mut scene: Scene, loaded: &mut Loaded) -> Self {
        let (objects, lights, cameras) =
            (take(&mut scene.objects), take(&mut scene.lights), take(&mut scene.named_cameras));
        let (decals, probes, camera, tour) =
            (take(&mut scene.decals), take(&mut scene.probes), Some(scene.camera), scene.tour.take());
        loaded.scene = scene;
        Self { model: Model { objects, lights, cameras, ..Default::default() }, decals, probes, camera, tour }
    }

    pub fn of_model(path: &Path, options: LoadOptions, loaded: &mut Loaded) -> Result<Self, ImportError> {
        let model = read_model(path, options, loaded)?;
        if model.lights.is_empty() {
            loaded.scene.environment = Environment::studio();
        } else {
            loaded.scene.settings.exposure = Auto::Auto;
        }
        Ok(Self { model, ..Default::default() })
    }
}

impl Reader<'_> {
    pub(super) fn load_base(&mut self, root: Table) -> Result<(), Fault> {
        let (Some(name), None) = (root.get::<&str>("base")?, &self.assets.base) else { return Ok(()) };
        let base = match crate::catalog::scene(name) {
            Some(scene) => Base::of_built_in(scene, self.loaded),
            None if Path::new(name).extension().is_none() => {
                let known = crate::catalog::names().collect::<Vec<_>>().join(", ");
                return Err(
                    root.fault_at("base", format!("`{name}` is neither a model nor a built-in scene ({known})"))
                );
            }
            None => {
                let options = LoadOptions { scene: root.get("base_scene")?, ..self.options };
                Base::of_model(&self.resolve(name), options, self.loaded)
                    .map_err(|error| root.fault_at("base", error))?
            }
        };
        self.assets.base = Some(base);
        Ok(())
    }

    /// The scene's lists must be empty.
    pub(super) fn place_base(&mut self, root: Table) -> Result<(), Fault> {
        let Some(Base { model, decals, probes, camera, .. }) = &self.assets.base else {
            let needs_base = ["override", "base_scene"].into_iter().find(|key| root.has(key));
            return needs_base.map_or(Ok(()), |key| {
                Err(root
                    .fault_at(key, format!("`{key}` needs a `base`; for a placed model, write [[object.override]]")))
            });
        };
        let (scene, placed) =
            (&mut self.loaded.scene, Placed { is_animated: model.player.is_some(), ..Default::default() });
        if camera.is_some() {
            scene.objects.clone_from(&model.objects);
            scene.lights.clone_from(&model.lights);
            scene.named_cameras.clone_from(&model.cameras);
        } else {
            model.place(&Placement::default(), scene);
        }
        scene.decals.clone_from(decals);
        scene.probes.clone_from(probes);
        self.take_parts(placed, root.tables("override")?)
    }
}
