//! The record of every light, numbered as in the cluster lists. They are uploaded once, and patched where they change.

use super::image_layers::ImageLayers;
use super::light_shapes::LightShapes;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::constants::SHADOW_IS_TRACED;
use crate::render::interface::records::{self, LightMove};
use crate::scene::{Light, LightKind, Scene, Settings};
use crate::visibility::LiveScene;
use glam::Vec3;
use std::collections::HashMap;
use std::mem::offset_of;
use wgpu::{BindingResource, BufferUsages};

/// Each write to a buffer has a fixed cost. Past this many, one write that covers them all is quicker.
const MAX_WRITES: usize = 256;
/// KHR_lights_punctual keeps a cone's ramp at least this wide, in cosines.
const MIN_RAMP_WIDTH: f64 = 0.001;
/// A rectangle's cone is the half of space in front of it, and its ramp next to a step.
const RECTANGLE_RAMP_SLOPE: f32 = 1e4;

#[derive(Debug)]
pub struct Lights {
    /// A record for each light, and then a second one for each directional light. Shaders read only those second
    /// ones, which they can walk without a list; the first ones reach nothing.
    records: GrowingBuffer,
    shapes: LightShapes,
    /// The numbers of the directional lights, in rising order.
    directional: Vec<u32>,
    has_projectors: bool,
    /// It may stay true after the last of them has been widened.
    has_narrow_beams: bool,
    /// For each light that has a shadow, the first of its tiles.
    first_shadow_tiles: HashMap<u32, u32>,
    /// Working memory: the same before its last change.
    old_shadow_tiles: HashMap<u32, u32>,
    /// The settings that decided which records say that their shadow is traced.
    shadow_rules: ShadowRules,
    /// The moment that the records show.
    seconds: f64,
    /// The lights that were changed one by one since the last frame.
    edited: Vec<u32>,
    moves: GrowingBuffer,
    move_count: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum ShadowRules {
    #[default]
    NoneTraced,
    Traced {
        all: bool,
        model_lights: bool,
    },
}

impl ShadowRules {
    fn of(settings: &Settings) -> Self {
        if !settings.traces_shadows() {
            return Self::NoneTraced;
        }
        Self::Traced { all: settings.shadow_all, model_lights: settings.shadow_model_lights }
    }
}

impl Lights {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            records: GrowingBuffer::new(gpu, "lights", BufferUsages::STORAGE),
            shapes: LightShapes::new(gpu),
            directional: Vec::new(),
            has_projectors: false,
            has_narrow_beams: false,
            first_shadow_tiles: HashMap::new(),
            old_shadow_tiles: HashMap::new(),
            shadow_rules: ShadowRules::default(),
            seconds: 0.0,
            edited: Vec::new(),
            moves: GrowingBuffer::new(gpu, "light moves", BufferUsages::STORAGE),
            move_count: 0,
        }
    }

    /// Writes every record afresh.
    pub fn upload(&mut self, gpu: &Gpu, live: &LiveScene, layers: &ImageLayers) -> Result<(), GpuError> {
        let lights = &live.scene().lights;
        let directional = (0..).zip(lights).filter(|(_, light)| light.kind == LightKind::Directional);
        self.directional = directional.map(|(id, _)| id).collect();
        self.has_projectors = lights.iter().any(|light| light.texture.is_some());
        self.has_narrow_beams = lights.iter().any(is_narrow_beam);
        self.shadow_rules = ShadowRules::of(&live.scene().settings);
        self.seconds = live.seconds();
        self.edited.clear();

        let ids = (0..lights.len() as u32).chain(self.directional.iter().copied());
        let fitted = ids.clone().map(|id| live.scene().fitted(&lights[id as usize]));
        self.shapes.upload(gpu, live.scene(), fitted, live.seconds())?;
        let records: Vec<_> = ids.map(|id| self.record_of(live, layers, id)).collect();
        self.records.write(gpu, &records)
    }

    /// Whether the records were written under these settings.
    pub fn suits(&self, settings: &Settings) -> bool {
        self.shadow_rules == ShadowRules::of(settings)
    }

    /// Notes that one light's record is out of date.
    pub fn mark_edited(&mut self, light: u32) {
        self.edited.push(light);
    }

    /// Rewrites the lights that were edited or have turned since the last call. For those that have only travelled,
    /// it uploads the new positions, which the `move_lights` pass puts in place.
    pub fn upload_moves(&mut self, gpu: &Gpu, live: &LiveScene, layers: &ImageLayers) -> Result<(), GpuError> {
        self.move_count = 0;
        if self.seconds != live.seconds() {
            let moves = live.travelling_lights().map(|(light, position)| LightMove { position, light });
            self.moves.reserve(gpu, (moves.len() * size_of::<LightMove>()) as u64)?;
            self.move_count = moves.len();
            self.moves.write_each_at(gpu, 0, moves);
            self.seconds = live.seconds();
            self.edited.extend(live.turning_lights());
        }
        self.edited.sort_unstable();
        self.edited.dedup();
        self.has_narrow_beams |= self.edited.iter().any(|&id| is_narrow_beam(&live.scene().lights[id as usize]));
        self.rewrite(gpu, live, layers, &self.edited);
        self.edited.clear();
        Ok(())
    }

    /// Takes the first tile of every light that has a shadow, and patches the records of those that changed.
    pub fn set_shadow_tiles(
        &mut self,
        gpu: &Gpu,
        live: &LiveScene,
        layers: &ImageLayers,
        first_tiles: impl Iterator<Item = (u32, u32)>,
    ) {
        std::mem::swap(&mut self.first_shadow_tiles, &mut self.old_shadow_tiles);
        self.first_shadow_tiles.clear();
        self.first_shadow_tiles.extend(first_tiles);
        let old = &self.old_shadow_tiles;
        let new = &self.first_shadow_tiles;
        let given_a_tile = new.keys().filter(|id| new.get(id) != old.get(id));
        let left_without = old.keys().filter(|id| !new.contains_key(id));
        for &id in given_a_tile.chain(left_without) {
            let packed = self.projector_and_shadow(live, layers, id);
            let record_start = self.position_of(live, id) * size_of::<records::Light>();
            let field_start = record_start + offset_of!(records::Light, projector_and_shadow);
            self.records.write_at(gpu, field_start, bytemuck::bytes_of(&packed));
        }
    }

    /// For when the lights have been numbered anew.
    pub fn forget_shadow_tiles(&mut self) {
        self.first_shadow_tiles.clear();
    }

    pub fn records(&self) -> BindingResource<'_> {
        self.records.binding()
    }

    pub fn shapes(&self) -> &LightShapes {
        &self.shapes
    }

    pub fn move_count(&self) -> usize {
        self.move_count
    }

    /// Only when some light has moved, since an empty range cannot be bound.
    pub fn moves(&self) -> BindingResource<'_> {
        self.moves.binding_of::<LightMove>(0..self.move_count)
    }

    pub fn directional(&self) -> &[u32] {
        &self.directional
    }

    pub fn has_projectors(&self) -> bool {
        self.has_projectors
    }

    pub fn has_narrow_beams(&self) -> bool {
        self.has_narrow_beams
    }

    pub fn bytes(&self) -> u64 {
        self.records.bytes() + self.shapes.bytes() + self.moves.bytes()
    }

    /// `ids` is in rising order. Neighbours go in one write, and a model's animated lights usually are neighbours.
    fn rewrite(&self, gpu: &Gpu, live: &LiveScene, layers: &ImageLayers, ids: &[u32]) {
        let write_run = |first: u32, last: u32| {
            let run = first..last + 1;
            self.records.write_each_at(gpu, first as usize, run.clone().map(|id| self.record_of(live, layers, id)));
            self.shapes.rewrite(gpu, first as usize, run.map(|id| live.light(id)), live.seconds());
        };
        let runs = ids.chunk_by(|&id, &next| id + 1 == next);
        if runs.clone().count() > MAX_WRITES {
            write_run(ids[0], ids[ids.len() - 1]);
        } else {
            for run in runs {
                write_run(run[0], run[run.len() - 1]);
            }
        }
        for &id in ids.iter().filter(|id| self.directional.binary_search(id).is_ok()) {
            self.records.write_at(gpu, self.position_of(live, id), &[self.record_of(live, layers, id)]);
            self.shapes.rewrite(gpu, self.position_of(live, id), [live.light(id)].into_iter(), live.seconds());
        }
    }

    /// Where the record that shaders read for a light lies.
    fn position_of(&self, live: &LiveScene, light: u32) -> usize {
        match self.directional.binary_search(&light) {
            Ok(index) => live.scene().lights.len() + index,
            Err(_) => light as usize,
        }
    }

    fn record_of(&self, live: &LiveScene, layers: &ImageLayers, id: u32) -> records::Light {
        let light = live.light(id);
        let range = light.range.unwrap_or_default();
        let point_light = records::Light {
            position: light.position_at(live.seconds()),
            range_squared: range * range,
            cone_axis: Vec3::ZERO,
            cone_offset: 1.0,
            color: light.color * light.intensity,
            projector_and_shadow: self.projector_and_shadow(live, layers, id),
        };
        match light.kind {
            LightKind::Point => point_light,
            LightKind::Directional => records::Light {
                range_squared: 0.0,
                cone_axis: light.direction_at(live.seconds()),
                cone_offset: 0.0,
                ..point_light
            },
            LightKind::Rect { .. } => records::Light {
                cone_axis: light.direction_at(live.seconds()) * RECTANGLE_RAMP_SLOPE,
                cone_offset: 0.0,
                ..point_light
            },
            LightKind::Spot { inner_degrees, outer_degrees } => {
                let cos_inner = f64::from(inner_degrees).to_radians().cos();
                let cos_outer = f64::from(outer_degrees).to_radians().cos();
                let ramp_slope = (cos_inner - cos_outer).max(MIN_RAMP_WIDTH).recip();
                records::Light {
                    cone_axis: light.direction_at(live.seconds()) * ramp_slope as f32,
                    cone_offset: (-cos_outer * ramp_slope) as f32,
                    ..point_light
                }
            }
        }
    }

    fn projector_and_shadow(&self, live: &LiveScene, layers: &ImageLayers, id: u32) -> u32 {
        let Scene { lights, settings, .. } = live.scene();
        let light = &lights[id as usize];
        let layer_plus_one = layers.layer_of(light.texture).map_or(0, |layer| layer + 1);
        let tile_plus_one = self.first_shadow_tiles.get(&id).map_or(0, |tile| tile + 1);
        let is_traced = settings.traces_shadows() && light.casts_shadow(settings);
        layer_plus_one << 16 | if is_traced { SHADOW_IS_TRACED } else { tile_plus_one }
    }
}

/// True of every light that `is_narrow_beam` in shaders/lib/beams.wgsl is true of.
fn is_narrow_beam(light: &Light) -> bool {
    matches!(light.kind, LightKind::Spot { outer_degrees, .. } if outer_degrees < 20.0)
}
