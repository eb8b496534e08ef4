use super::layers::Layers;
use super::mips::Encoding;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::records::{self, LightMove};
use crate::scene::{Decal, Light, LightKind, Probe};
use crate::visibility::LiveScene;
use glam::{Mat3, Vec3};
use std::collections::HashMap;
use std::mem::offset_of;
use wgpu::BufferUsages;

/// The records of every light, decal and probe, numbered as in the cluster lists. They are uploaded once, and
/// patched where they change.
#[derive(Debug)]
pub struct VolumeBuffers {
    pub lights: GrowingBuffer,
    pub decals: GrowingBuffer,
    pub probes: GrowingBuffer,
    pub color_layers: Layers,
    pub normal_layers: Layers,
    /// Their records follow all others; the records under their own numbers reach nothing.
    pub directional_lights: Vec<u32>,
    pub has_projectors: bool,
    pub has_decal_textures: bool,
    /// The moment that the records show.
    seconds: f64,
    moves: Vec<LightMove>,
    first_shadow_tiles: HashMap<u32, u32>,
}

impl VolumeBuffers {
    /// Reuses the images of `old`, where they are the same.
    pub fn new(gpu: &Gpu, live: &LiveScene, old: Option<(Layers, Layers)>) -> Result<Self, GpuError> {
        let scene = live.scene();
        let projected = scene.lights.iter().filter_map(|light| light.texture);
        let colors = scene.decals.iter().filter_map(|decal| decal.texture).chain(projected.clone());
        let (old_colors, old_normals) = old.unzip();
        let color_layers = Layers::new(gpu, scene, colors, Encoding::Srgb, old_colors)?;
        let normal_layers = Layers::new(
            gpu,
            scene,
            scene.decals.iter().filter_map(|decal| decal.normal_map),
            Encoding::Linear,
            old_normals,
        )?;

        let directional = (0..).zip(&scene.lights).filter(|(_, light)| light.kind == LightKind::Directional);
        let decals: Vec<_> =
            scene.decals.iter().map(|decal| decal_record(decal, &color_layers, &normal_layers)).collect();
        let probes: Vec<_> =
            live.probes_by_size().iter().map(|&probe| probe_record(&scene.probes[probe as usize])).collect();
        let mut buffers = Self {
            lights: GrowingBuffer::new(gpu, "lights", BufferUsages::STORAGE),
            decals: GrowingBuffer::holding(gpu, "decals", BufferUsages::STORAGE, &decals)?,
            probes: GrowingBuffer::holding(gpu, "probes", BufferUsages::STORAGE, &probes)?,
            color_layers,
            normal_layers,
            directional_lights: directional.map(|(id, _)| id).collect(),
            has_projectors: projected.count() > 0,
            has_decal_textures: scene.decals.iter().any(|decal| decal.texture.or(decal.normal_map).is_some()),
            seconds: live.seconds(),
            moves: Vec::new(),
            first_shadow_tiles: HashMap::new(),
        };
        buffers.write_lights(gpu, live).map(|()| buffers)
    }

    /// Writes every light's record afresh.
    pub fn write_lights(&mut self, gpu: &Gpu, live: &LiveScene) -> Result<(), GpuError> {
        let ids = (0..live.scene().lights.len() as u32).chain(self.directional_lights.iter().copied());
        let records: Vec<_> = ids.map(|id| self.light_record(live, id)).collect();
        self.lights.write(gpu, &records)
    }

    pub fn bytes(&self) -> u64 {
        let records = self.lights.bytes() + self.decals.bytes() + self.probes.bytes();
        records + self.color_layers.texture.bytes() + self.normal_layers.texture.bytes()
    }

    pub fn layers(&self) -> (Layers, Layers) {
        (self.color_layers.clone(), self.normal_layers.clone())
    }

    /// Rewrites the lights that sweep or are animated, and returns the new positions of those that have moved since the last call.
    pub fn take_moves(&mut self, gpu: &Gpu, live: &LiveScene) -> &[LightMove] {
        self.moves.clear();
        if std::mem::replace(&mut self.seconds, live.seconds()) != live.seconds() {
            self.moves.extend(live.travelling_lights().map(|(light, position)| LightMove { position, light }));
            let ids = live.turning_lights();
            // Neighbours go in one write: a model's animated lights usually follow one another.
            for run in ids.chunk_by(|&a, &b| self.record_of(live, a) + 1 == self.record_of(live, b)) {
                let records: Vec<_> = run.iter().map(|&id| self.light_record(live, id)).collect();
                self.lights.write_at(gpu, self.record_of(live, run[0]), &records);
            }
        }
        &self.moves
    }

    /// Takes the first tile of every light that has a shadow.
    pub fn set_shadow_tiles(&mut self, gpu: &Gpu, live: &LiveScene, first_tiles: HashMap<u32, u32>) {
        let old = std::mem::replace(&mut self.first_shadow_tiles, first_tiles);
        let new = &self.first_shadow_tiles;
        for &id in
            new.keys().chain(old.keys().filter(|id| !new.contains_key(id))).filter(|id| new.get(id) != old.get(id))
        {
            let extras = extras(&live.scene().lights[id as usize], &self.color_layers, new.get(&id).copied());
            let byte = self.record_of(live, id) * size_of::<records::Light>() + offset_of!(records::Light, extras);
            self.lights.write_at(gpu, byte / 4, &[extras]);
        }
    }

    /// Switches a probe on, given the exposure that it was captured with.
    pub fn set_probe_exposure(&self, gpu: &Gpu, probe: u32, exposure: f32) {
        let byte = probe as usize * size_of::<records::Probe>() + offset_of!(records::Probe, radiance_scale);
        self.probes.write_at(gpu, byte / 4, &[exposure.recip()]);
    }

    fn record_of(&self, live: &LiveScene, light: u32) -> usize {
        self.directional_lights.binary_search(&light).map_or(light as usize, |rank| live.scene().lights.len() + rank)
    }

    fn light_record(&self, live: &LiveScene, id: u32) -> records::Light {
        let (light, seconds) = (live.light(id), live.seconds());
        let range = light.range.unwrap_or_default();
        let (range, cone_axis, cone_offset) = match light.kind {
            LightKind::Point => (range, Vec3::ZERO, 1.0),
            LightKind::Directional => (0.0, light.direction_at(seconds), 0.0),
            LightKind::Spot { inner_degrees, outer_degrees } => {
                let [cos_inner, cos_outer] =
                    [inner_degrees, outer_degrees].map(|degrees| f64::from(degrees).to_radians().cos());
                let slope = (cos_inner - cos_outer).max(0.001).recip();
                (range, light.direction_at(seconds) * slope as f32, (-cos_outer * slope) as f32)
            }
        };
        records::Light {
            position: light.position_at(seconds),
            range_squared: range * range,
            cone_axis,
            cone_offset,
            color: light.color * light.intensity,
            extras: extras(&light, &self.color_layers, self.first_shadow_tiles.get(&id).copied()),
        }
    }
}

fn extras(light: &Light, layers: &Layers, first_shadow_tile: Option<u32>) -> u32 {
    ((layers.layer_of(light.texture) + 1) as u32) << 16 | first_shadow_tile.map_or(0, |tile| tile + 1)
}

fn decal_record(decal: &Decal, color_layers: &Layers, normal_layers: &Layers) -> records::Decal {
    let axes =
        Mat3::from_quat(decal.volume.rotation) * Mat3::from_diagonal(decal.volume.size.max(Vec3::splat(1e-9)).recip());
    records::Decal {
        center: decal.volume.center,
        roughness: decal.roughness.unwrap_or(-1.0),
        x_axis: axes.x_axis,
        metallic: decal.metallic.unwrap_or(-1.0),
        y_axis: axes.y_axis,
        color_layer: color_layers.layer_of(decal.texture),
        z_axis: axes.z_axis,
        normal_layer: normal_layers.layer_of(decal.normal_map),
        color: decal.color.into(),
        emissive: decal.emissive,
        padding: 0,
    }
}

fn probe_record(probe: &Probe) -> records::Probe {
    let volume = probe.influence();
    let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(volume.rotation);
    let [half_width, half_height, half_depth] = (0.5 * volume.size).to_array();
    records::Probe {
        center: volume.center,
        radiance_scale: 0.0,
        x_axis,
        half_width,
        y_axis,
        half_height,
        z_axis,
        half_depth,
    }
}
