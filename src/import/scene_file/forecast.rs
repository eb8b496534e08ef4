//! A first look at the models that a file places, before any copy is made.
//!
//! A short file can repeat a model until memory ends, so the copies are counted first. And every position is measured
//! from the scene's origin, which depends on where the models stand.

use super::address::ItemKind;
use super::assets::Assets;
use super::base::Base;
use super::document::Document;
use super::items;
use super::table::Table;
use super::terrain;
use crate::import::error::Fault;
use crate::import::loader::Loader;
use crate::import::model::Model;
use crate::scene::origin::better_origin;
use crate::scene::{LightKind, SceneError, limits};
use glam::{DAffine3, DVec3};

/// The counts are never too high. What they miss is caught when the items are placed.
pub struct Forecast {
    /// The point of the file that becomes the scene's origin.
    pub origin: DVec3,
    /// Where the scene is first seen from, if that is stated.
    eye: Option<DVec3>,
    object_count: usize,
    light_count: usize,
    directional_count: usize,
}

impl Forecast {
    /// Reads the file's models, and refuses it if their copies would pass a limit.
    pub fn of(
        document: &Document,
        base: Option<&Base>,
        assets: &mut Assets,
        loader: &mut Loader,
    ) -> Result<Self, Fault> {
        let root = document.root();
        let eye = loader.options.eye.or(stated_eye(root)?);
        let light_count = document.item_count(ItemKind::Light);
        let mut forecast = Self { origin: DVec3::ZERO, eye, object_count: 0, light_count, directional_count: 0 };
        if let Some(Base::Model(model)) = base {
            forecast.add_copy(model, DAffine3::IDENTITY, root)?;
        }
        document.for_each_item_with(ItemKind::Object, "model", |table| {
            // An object with both is refused later.
            if table.has("shape") {
                return Ok(());
            }
            let file_from_object = items::precise_transform(table)?;
            let model = assets.model(table, table.require("model")?, loader)?;
            forecast.add_copy(&model, file_from_object, table)
        })?;

        if let Some(origin) = terrain::footprint(root)?.as_ref().and_then(better_origin) {
            forecast.offer_origin(origin);
        }

        if forecast.directional_count > limits::DIRECTIONAL_LIGHTS as usize {
            let count = forecast.directional_count;
            let error = SceneError::TooMany { kind: "directional lights", count, limit: limits::DIRECTIONAL_LIGHTS };
            return Err(Fault::new("scene", error));
        }
        // The items of a built-in scene are made around its own origin.
        if !loader.options.move_origin || matches!(base, Some(Base::BuiltIn(_))) {
            forecast.origin = DVec3::ZERO;
        }
        Ok(forecast)
    }

    /// `owner` is the table that places the model, and has its overrides.
    fn add_copy(&mut self, model: &Model, file_from_object: DAffine3, owner: Table) -> Result<(), Fault> {
        let check = |kind: ItemKind, count| kind.check_count(count).map_err(|problem| owner.fault(problem));
        check(ItemKind::Object, self.object_count + model.item_count())?;
        check(ItemKind::Light, self.light_count + model.lights.len())?;
        self.object_count += model.objects.len();
        self.light_count += model.lights.len();

        let overrides = owner.tables("override")?;
        // An override can change the kind of a light.
        if !overrides.iter().any(|table| table.has("light")) {
            self.directional_count += model.lights.iter().filter(|light| light.kind == LightKind::Directional).count();
        }
        for table in overrides {
            self.add_override(model, table)?;
        }

        let file_from_model = file_from_object * DAffine3::from_translation(model.origin);
        if let Some(origin) = better_origin(&model.bounds.transformed(&file_from_model.as_affine3a())) {
            self.offer_origin(origin);
        }
        Ok(())
    }

    /// A node may have millions of instances, and a copy of it has as many.
    fn add_override(&mut self, model: &Model, table: Table) -> Result<(), Fault> {
        let is_copy = table.get_or("copy", false)?;
        let is_removed = table.get_or("remove", false)?;
        // A mesh that is removed by itself is only hidden.
        if is_copy == is_removed || table.has("mesh") {
            return Ok(());
        }
        if let Some(number) = table.get("object")? {
            let part_size = model.object_count_of_node(number, table.get("name")?);
            self.object_count =
                if is_copy { self.object_count + part_size } else { self.object_count.saturating_sub(part_size) };
            ItemKind::Object.check_count(self.object_count).map_err(|problem| table.fault(problem))?;
        } else if is_removed && table.has("light") {
            self.light_count = self.light_count.saturating_sub(1);
        }
        Ok(())
    }

    /// Precision matters most near the camera. Without one, the first offer is taken.
    fn offer_origin(&mut self, origin: DVec3) {
        let is_better = match self.eye {
            Some(eye) => eye.distance(origin) < eye.distance(self.origin),
            None => self.origin == DVec3::ZERO,
        };
        if is_better {
            self.origin = origin;
        }
    }
}

/// The first stop of the file's tour, which takes the view away from the camera. Or else the camera's position.
fn stated_eye(root: Table) -> Result<Option<DVec3>, Fault> {
    if !root.is_false("tour")
        && let Some(tour) = root.table("tour")?
        && let Some(stop) = tour.tables("stop")?.first()
    {
        return stop.get("position");
    }
    root.table("camera")?.map(|camera| camera.get_or("position", DVec3::ZERO)).transpose()
}
