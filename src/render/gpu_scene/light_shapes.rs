//! What only some lights have: an extent, a profile and a visible body. A scene with none of them uploads nothing here.

use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::records::LightShape;
use crate::scene::{Light, LightKind, LightProfile, ProfileId, Scene};
use glam::{UVec2, Vec2};
use half::f16;
use wgpu::{BindingResource, BufferUsages, TextureFormat};

/// A texel for every quarter of a degree of the vertical angle, and every 2.5 degrees of the horizontal. The angles that
/// manufacturers measure at are multiples of those, so bilinear filtering gives just what the file does.
const PROFILE_TEXELS: UVec2 = UVec2::new(721, 145);

#[derive(Debug)]
pub struct LightShapes {
    /// One for each record of a light.
    records: GrowingBuffer,
    has_extents: bool,
    /// The profile of each layer of `profile_layers`, in rising order.
    profiles: Vec<ProfileId>,
    /// None if there are no profiles.
    profile_layers: Option<Texture>,
    /// The positions of the records whose bodies are drawn.
    bodies: GrowingBuffer,
    body_count: u32,
}

impl LightShapes {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            records: GrowingBuffer::new(gpu, "light shapes", BufferUsages::STORAGE),
            has_extents: false,
            profiles: Vec::new(),
            profile_layers: None,
            bodies: GrowingBuffer::new(gpu, "visible lights", BufferUsages::VERTEX),
            body_count: 0,
        }
    }

    /// `lights` is in the order of the records.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        lights: impl Iterator<Item = Light> + Clone,
        seconds: f64,
    ) -> Result<(), GpuError> {
        self.has_extents = lights.clone().any(|light| light.has_extent());
        self.upload_profiles(gpu, scene, lights.clone().filter_map(|light| light.profile).collect())?;
        self.body_count = 0;
        if !self.has_records() {
            return Ok(());
        }
        let records: Vec<_> = lights.clone().map(|light| self.record_of(&light, seconds)).collect();
        self.records.write(gpu, &records)?;

        // Only the second record of a directional light is read.
        let is_read = |position: u32, light: &Light| {
            light.kind != LightKind::Directional || position as usize >= scene.lights.len()
        };
        let visible = (0..).zip(lights).filter(|(position, light)| light.has_body() && is_read(*position, light));
        let bodies: Vec<u32> = visible.map(|(position, _)| position).collect();
        self.bodies.write(gpu, &bodies)?;
        self.body_count = bodies.len() as u32;
        Ok(())
    }

    /// For lights that have turned or been resized, from the record at `first` on.
    pub fn rewrite(&self, gpu: &Gpu, first: usize, lights: impl ExactSizeIterator<Item = Light>, seconds: f64) {
        if self.has_records() {
            self.records.write_each_at(gpu, first, lights.map(|light| self.record_of(&light, seconds)));
        }
    }

    pub fn records(&self) -> BindingResource<'_> {
        self.records.binding()
    }

    pub fn has_extents(&self) -> bool {
        self.has_extents
    }

    pub fn profile_layers(&self) -> Option<&Texture> {
        self.profile_layers.as_ref()
    }

    pub fn bodies(&self) -> &wgpu::Buffer {
        self.bodies.buffer()
    }

    pub fn body_count(&self) -> u32 {
        self.body_count
    }

    pub fn bytes(&self) -> u64 {
        self.records.bytes() + self.bodies.bytes() + self.profile_layers.as_ref().map_or(0, Texture::bytes)
    }

    fn has_records(&self) -> bool {
        self.has_extents || !self.profiles.is_empty()
    }

    fn upload_profiles(&mut self, gpu: &Gpu, scene: &Scene, mut profiles: Vec<ProfileId>) -> Result<(), GpuError> {
        profiles.sort_unstable_by_key(|profile| profile.index());
        profiles.dedup();
        if profiles == self.profiles {
            return Ok(());
        }
        let spec = TextureSpec::uploaded("array of IES profiles", PROFILE_TEXELS, TextureFormat::R16Float);
        let layers = spec.array(profiles.len() as u32).create(gpu)?;
        for (layer, profile) in (0..).zip(&profiles) {
            layers.upload(gpu, layer, 0, &texels_of(&scene.profiles()[profile.index()]));
        }
        self.profile_layers = (!profiles.is_empty()).then_some(layers);
        self.profiles = profiles;
        Ok(())
    }

    fn record_of(&self, light: &Light, seconds: f64) -> LightShape {
        let axes = light.axes_at(seconds);
        let (radius, half_size) = match light.kind {
            LightKind::Point | LightKind::Spot { .. } => (light.radius, Vec2::ZERO),
            LightKind::Directional => ((0.5 * light.angle_degrees).to_radians().sin(), Vec2::ZERO),
            LightKind::Rect { size } => (0.0, 0.5 * size),
        };
        let layer_of =
            |profile: ProfileId| self.profiles.binary_search_by_key(&profile.index(), |one| one.index()).ok();
        LightShape {
            right: axes.x_axis,
            half_width: half_size.x,
            up: axes.y_axis,
            half_height: half_size.y,
            radius,
            profile_layer: light.profile.and_then(layer_of).map_or(-1, |layer| layer as i32),
            is_visible: light.has_body().into(),
            padding: 0,
        }
    }
}

fn texels_of(profile: &LightProfile) -> Vec<f16> {
    let degrees_per_texel = Vec2::new(180.0, 360.0) / (PROFILE_TEXELS - 1).as_vec2();
    let texel = |index: u32| {
        let degrees = UVec2::new(index % PROFILE_TEXELS.x, index / PROFILE_TEXELS.x).as_vec2() * degrees_per_texel;
        f16::from_f32(profile.relative_intensity(degrees.x, degrees.y))
    };
    (0..PROFILE_TEXELS.element_product()).map(texel).collect()
}
