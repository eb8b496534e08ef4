//! The rules that a scene must meet before anything is drawn from it.

use super::check::{Check, check_box, is_in_reach, require};
use super::{Camera, Decal, ImageId, Light, LightKind, Material, Motion, Object, Scene, SceneError};
use super::{Environment, Terrain, Tour, limits};
use crate::geometry::Projection;
use glam::Vec3;

fn is_radiance(color: Vec3) -> bool {
    color.is_finite() && color.min_element() >= 0.0
}

fn check_motion(motion: Option<Motion>) -> Check {
    require(motion.is_none_or(|motion| motion.is_valid()), "its motion needs a period other than 0, and finite values")
}

impl Camera {
    pub(crate) fn check(&self) -> Check {
        require(is_in_reach(self.position) && is_in_reach(self.look_at), "it must be within 1e9 m of the origin")?;
        require(self.position != self.look_at, "it looks at its own position; move `look_at` away from `position`")?;
        require(self.up.is_finite() && self.up != Vec3::ZERO, "`up` must be finite and not zero")?;
        match self.projection {
            Projection::Perspective { fov_y_degrees } => {
                require((1e-3..=179.9).contains(&fov_y_degrees), "`fov_y` must be from 0.001 to 179.9 degrees")?;
                require(self.near >= 1e-9, "`near` must be above 0 in perspective")?;
            }
            Projection::Orthographic { height } => {
                require((1e-9..=limits::METRES).contains(&height), "`ortho_height` must be above 0")?;
            }
        }
        require(self.near.abs().max(self.far.abs()) <= 1e12, "`near` and `far` must be within 1e12 m")?;
        require(self.far > self.near, "`far` must be greater than `near`")
    }
}

impl Tour {
    pub(crate) fn check(&self) -> Check {
        require(!self.stops.is_empty(), "a tour needs at least one stop")?;
        require(self.seconds_per_stop > 0.0, "`seconds_per_stop` must be above 0")?;
        self.stops.iter().try_for_each(|&(position, look_at)| Camera::looking(position, look_at).check())
    }
}

impl Environment {
    pub(crate) fn check(&self) -> Check {
        require(is_radiance(self.color * self.intensity), "its color and intensity must be finite and not negative")
    }
}

impl Light {
    pub(crate) fn check(&self) -> Check {
        require(is_in_reach(self.position), "its position must be within 1e9 m of the origin")?;
        require(is_radiance(self.color) && self.intensity >= 0.0, "its color and intensity cannot be negative")?;
        require(is_radiance(self.color * self.intensity), "its color times its intensity must be finite")?;
        require(self.range.is_none_or(|range| range > 0.0), "its range must be above 0; leave it out for no limit")?;
        let has_direction = self.direction.is_finite() && self.direction != Vec3::ZERO;
        require(has_direction || !self.is_aimed(), "its direction must be finite and not zero")?;
        self.check_shape()?;
        if let LightKind::Spot { inner_degrees, outer_degrees } = self.kind {
            require(outer_degrees > 0.0 && outer_degrees <= 90.0, "`outer_angle` must be above 0 and at most 90")?;
            require((0.0..=outer_degrees).contains(&inner_degrees), "`inner_angle` must be from 0 to `outer_angle`")?;
        } else {
            require(self.texture.is_none(), "only a spot light can have a texture")?;
        }
        check_motion(self.motion)
    }

    fn check_shape(&self) -> Check {
        require(self.up.is_finite() && self.up != Vec3::ZERO, "`up` must be finite and not zero")?;
        require((0.0..=limits::METRES).contains(&self.radius), "`radius` must be from 0 to 1e9 m")?;
        require((0.0..=180.0).contains(&self.angle_degrees), "`angle` must be from 0 to 180 degrees")?;
        if let LightKind::Rect { size } = self.kind {
            let is_side = |metres: f32| (1e-9..=limits::METRES).contains(&metres);
            require(is_side(size.x) && is_side(size.y), "each side of `size` must be from 1e-9 to 1e9 m")?;
        }
        let is_directional = self.kind == LightKind::Directional;
        require(!is_directional || self.profile.is_none(), "a directional light cannot have an IES profile")
    }
}

impl Decal {
    pub(crate) fn check(&self) -> Check {
        let is_fraction = |value: f32| (0.0..=1.0).contains(&value);
        check_box(&self.volume)?;
        require(is_radiance(self.color.truncate()) && is_radiance(self.emissive), "its colors cannot be negative")?;
        require(is_fraction(self.color.w), "its alpha must be from 0 to 1")?;
        let factors = [self.roughness, self.metallic];
        require(factors.into_iter().flatten().all(is_fraction), "`roughness` and `metallic` must be from 0 to 1")
    }
}

impl Material {
    pub(crate) fn check(&self) -> Check {
        let colors = [self.emissive, self.specular_color, self.sheen_color, self.attenuation_color];
        require(
            colors.into_iter().chain([self.base_color.truncate()]).all(is_radiance),
            "its colors cannot be negative",
        )?;
        let are_fractions = |values: &[f32]| values.iter().all(|value| (0.0..=1.0).contains(value));
        require(
            are_fractions(&[self.base_color.w, self.metallic, self.roughness]),
            "`alpha`, `metallic` and `roughness` must be from 0 to 1",
        )?;
        let strengths = [self.specular, self.clearcoat, self.anisotropy, self.transmission, self.iridescence];
        require(
            are_fractions(&strengths) && are_fractions(&[self.clearcoat_roughness, self.sheen_roughness]),
            "the strength and roughness of each of its layers must be from 0 to 1",
        )?;
        require(
            self.ior == 0.0 || (1.0..=1e6).contains(&self.ior),
            "its index of refraction must be 0, or at least 1",
        )?;
        require((0.0..=limits::METRES).contains(&self.thickness), "its thickness must be from 0 to 1e9")?;
        require(self.attenuation_metres > 0.0, "its attenuation distance must be above 0")?;
        require((0.0..=1e6).contains(&self.dispersion), "its dispersion must be from 0 to 1e6")?;
        require((1.0..=1e6).contains(&self.iridescence_ior), "its film's index of refraction must be from 1 to 1e6")?;
        let film_nanometres = [self.iridescence_min_nanometres, self.iridescence_max_nanometres];
        require(
            film_nanometres.iter().all(|nanometres| (0.0..=1e6).contains(nanometres)),
            "its film's thickness must be from 0 to 1e6 nanometres",
        )?;
        let mut transforms = self.textures.slots().into_iter().flatten().map(|texture| texture.transform);
        require(
            transforms.all(|transform| transform.image_from_uv().is_finite()),
            "its texture transforms must be finite",
        )?;
        let factors =
            [self.normal_scale, self.occlusion_strength, self.clearcoat_normal_scale, self.anisotropy_rotation_radians];
        require(factors.iter().all(|factor| factor.is_finite()), "its factors must be finite")
    }
}

impl Scene {
    /// Checks every value. The renderer does so itself before it takes a scene.
    pub fn validate(&self) -> Result<(), SceneError> {
        self.settings.validate()?;
        self.camera.check().map_err(SceneError::Camera)?;
        self.tour.iter().try_for_each(Tour::check).map_err(SceneError::Camera)?;
        self.environment.check().map_err(SceneError::Environment)?;
        self.terrain.iter().try_for_each(Terrain::check).map_err(SceneError::Terrain)?;
        let directional = self.lights.iter().filter(|light| light.kind == LightKind::Directional).count();
        for (kind, count, limit) in [
            ("objects", self.objects.len(), limits::OBJECTS),
            ("lights", self.lights.len(), limits::LIGHTS),
            ("directional lights", directional, limits::DIRECTIONAL_LIGHTS),
            ("decals", self.decals.len(), limits::DECALS),
            ("probes", self.probes.len(), limits::PROBES),
            ("volumes", self.smoke.len(), limits::SMOKE),
        ] {
            if count > limit as usize {
                return Err(SceneError::TooMany { kind, count, limit });
            }
        }
        each("material", &self.materials, |material| self.check_material(material))?;
        each("object", &self.objects, |object| self.check_object(object))?;
        each("light", &self.lights, |light| self.check_light(light))?;
        each("decal", &self.decals, |decal| decal.check().and(self.check_images([decal.texture, decal.normal_map])))?;
        each("probe", &self.probes, |probe| check_box(&probe.volume))?;
        each("volume", &self.smoke, |smoke| {
            let is_known = smoke.grid.is_none_or(|grid| (grid.0 as usize) < self.grids.len());
            smoke.check().and(require(is_known, "its grid belongs to another scene"))
        })?;
        self.check_brushes()
    }

    pub(super) fn check_material(&self, material: &Material) -> Check {
        material.check()?;
        self.check_images(material.textures.slots().map(|slot| Some(slot?.image)))
    }

    pub(super) fn check_light(&self, light: &Light) -> Check {
        light.check()?;
        let is_known = light.profile.is_none_or(|profile| profile.index() < self.profiles.len());
        require(is_known, "its profile belongs to another scene")?;
        self.check_images([light.texture])
    }

    pub(crate) fn check_object(&self, object: &Object) -> Check {
        let is_known = object.mesh.index() < self.meshes.len() && object.material.index() < self.materials.len();
        require(is_known, "its mesh or material belongs to another scene")?;
        require(object.world_from_mesh.is_finite(), "its transform is not finite")?;
        let bounds = self.mesh_bounds(object, &object.world_from_mesh);
        require(
            bounds.is_none_or(|b| is_in_reach(b.min) && is_in_reach(b.max)),
            "it reaches more than 1e9 m from the origin",
        )?;
        check_motion(object.motion)
    }

    fn check_images<const N: usize>(&self, images: [Option<ImageId>; N]) -> Check {
        let is_known = |image: &ImageId| image.index() < self.images.len();
        require(images.iter().flatten().all(is_known), "one of its images belongs to another scene")
    }
}

fn each<T>(kind: &'static str, items: &[T], check: impl Fn(&T) -> Check) -> Result<(), SceneError> {
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| check(item).map_err(|problem| SceneError::Item { kind, index, problem }))
}
