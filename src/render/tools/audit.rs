//! Finds what each light, decal and probe costs in a view, and what each light gives. It draws that view for itself, and waits.

use super::side_effects::{Round, can_write_from_fragments};
use crate::geometry::Volume;
use crate::gpu::GpuError;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::readback::read_buffer;
use crate::gpu::texture::TextureSpec;
use crate::render::error::RenderError;
use crate::render::frame::{draw_view, upload_scene};
use crate::render::interface::bindings::AuditBindings;
use crate::render::interface::constants::{
    TALLY_EVALUATED, TALLY_LIGHT_HIGH, TALLY_LIGHT_LOW, TALLY_NEEDED_RANGE, TALLY_REACHED, TALLY_WORDS,
};
use crate::render::interface::formats::DEPTH_FORMAT;
use crate::render::interface::{Context, Features, Override, Recorder, Shader};
use crate::render::passes::support::meshes::MeshDraws;
use crate::render::plan::ViewRequest;
use crate::render::stats::CpuClock;
use crate::render::view::{ViewInputs, ViewState};
use crate::render::world::World;
use crate::scene::{Light, Lighting, Settings, ViewMode};
use crate::visibility::{ClusterLists, VolumeKind};
use glam::UVec2;
use wgpu::BufferUsages;

/// A range that would shrink to more than this share of itself is not worth a change.
const MAX_SUGGESTED_SHARE: f32 = 0.8;
/// A range may leave out this much of a light's glow in the fog, as a share of white.
const FAINT_GLOW: f32 = 0.002;

/// The costs in one view. Each list has every item of its kind, the most wasteful first.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// Of the picture that was measured, in pixels.
    pub size: UVec2,
    /// For each [`VolumeKind`].
    pub costs: [Vec<ItemCost>; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ItemCost {
    /// Its number in the scene.
    pub index: u32,
    /// The clusters that list it.
    pub clusters: u32,
    /// The pixels that evaluate it.
    pub pixels: u32,
    /// Those of them that its volume holds.
    pub pixels_reached: u32,
    /// Of the evaluations of all the items of its kind.
    pub share_of_cost: f64,
    /// For a light, of all the direct light in the picture. For a decal or a probe, of the pixels that its kind reaches.
    pub share_of_worth: f64,
    /// In metres. Only a light that is not directional has one.
    pub range: Option<f32>,
    /// A range that is much shorter and looks the same, if there is one.
    pub suggested_range: Option<f32>,
}

impl ItemCost {
    /// Its share of the cost, less the part that its worth earns. An item that gives nothing wastes all of it, and one
    /// that gives as much as it costs wastes half.
    pub fn waste(&self) -> f64 {
        self.share_of_cost * self.share_of_cost / (self.share_of_cost + self.share_of_worth).max(f64::MIN_POSITIVE)
    }
}

impl Audit {
    pub fn lights(&self) -> &[ItemCost] {
        &self.costs[VolumeKind::Light as usize]
    }

    /// Each light that has a suggested range, with that range.
    pub fn suggestions(&self) -> Vec<(u32, f32)> {
        self.lights().iter().filter_map(|light| Some((light.index, light.suggested_range?))).collect()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error("this device's fragment shaders cannot write to buffers, which an audit needs")]
    Unsupported,
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// `camera_state` is only read, so that the counts are for the very slices that the camera's frames use.
pub fn audit(
    context: &Context,
    world: &mut World,
    camera_state: &ViewState,
    camera: &ViewRequest,
) -> Result<Audit, AuditError> {
    if !can_write_from_fragments(&context.gpu) {
        return Err(AuditError::Unsupported);
    }
    Ok(measure(context, world, camera_state, camera)?)
}

fn measure(
    context: &Context,
    world: &mut World,
    camera_state: &ViewState,
    camera: &ViewRequest,
) -> Result<Audit, RenderError> {
    let settings =
        Settings { msaa: 1, taa: false, view: ViewMode::Lit, lighting: Lighting::Clustered, ..camera.settings };
    let request =
        ViewRequest { settings, view: camera.frozen_view.unwrap_or(camera.view), frozen_view: None, ..*camera };
    let mut state = ViewState::new(&context.gpu);
    state.planner_mut().continue_from(camera_state.planner());

    let mut recorder = Recorder::untimed(context);
    upload_scene(&mut recorder, world)?;
    let view = draw_view(&mut recorder, &mut world.live, &world.gpu_scene, &mut state, &request, &mut CpuClock::new())?;
    let shading = view.plan.shading;
    let buffer = record_tallies(&mut recorder, &view)?;
    drop(recorder);
    let words: Vec<u32> = read_buffer(&context.gpu, buffer.buffer())?;
    let lists = state.read_lists(&context.gpu)?;

    let live = &world.live;
    let tallies = words[request.size.element_product() as usize..].as_chunks().0;
    let (light_tallies, tallies) = tallies.split_at(shading.light_count as usize);
    let (directional_tallies, tallies) = tallies.split_at(shading.directional_count as usize);
    let (decal_tallies, probe_tallies) = tallies.split_at(shading.decal_count as usize);
    let mut light_tallies = light_tallies.to_vec();
    for (&light, &tally) in world.gpu_scene.lights.directional().iter().zip(directional_tallies) {
        light_tallies[light as usize] = tally;
    }

    let mut lights = costs_of(VolumeKind::Light, &light_tallies, &lists);
    for (cost, tally) in lights.iter_mut().zip(&light_tallies) {
        let light = live.light(cost.index);
        cost.range = light.range.filter(|_| live.light_volume(cost.index).is_some());
        // The tallies know nothing of the light that smoke takes.
        let reach = live.light_volume(cost.index).map(|volume| volume.bounds());
        let lights_smoke = reach.is_some_and(|reach| {
            live.scene().smoke.iter().any(|smoke| Volume::Box(smoke.volume).bounds().overlaps(&reach))
        });
        cost.suggested_range =
            cost.range.filter(|_| !lights_smoke).and_then(|range| suggested_range(range, tally, &light, &request));
    }
    let decals = costs_of(VolumeKind::Decal, decal_tallies, &lists);
    let mut probes = costs_of(VolumeKind::Probe, &probe_tallies[..shading.probe_count as usize], &lists);
    for cost in &mut probes {
        cost.index = live.probes_by_size()[cost.index as usize];
    }

    let mut costs = [lights, decals, probes];
    for list in &mut costs {
        list.sort_by(|a, b| b.waste().total_cmp(&a.waste()));
    }
    Ok(Audit { size: request.size, costs })
}

/// What shaders/tools/audit.wgsl has counted for one item.
type Tally = [u32; TALLY_WORDS as usize];

fn record_tallies(recorder: &mut Recorder, view: &ViewInputs) -> Result<GrowingBuffer, GpuError> {
    let context = recorder.context();
    let gpu = &context.gpu;
    let size = view.plan.request.size;
    let shading = &view.plan.shading;
    let item_count = shading.light_count + shading.directional_count + shading.decal_count + shading.probe_count;
    let word_count = u64::from(size.x) * u64::from(size.y) + u64::from(item_count * TALLY_WORDS);
    let mut tallies = GrowingBuffer::new(gpu, "tallies", BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    tallies.reserve_exact(gpu, word_count * size_of::<u32>() as u64)?;
    let attachment = TextureSpec::target("audit's attachment", size, DEPTH_FORMAT).create(gpu)?;
    let group = context.bind(AuditBindings { tallies: tallies.binding() });

    // One pipeline serves all the materials, which spares a tool that runs once a long compile.
    let material_features = view.gpu_scene.surface_features();
    let mask_features = material_features & (Features::BASE_COLOR_TEXTURE | Features::UV_TRANSFORMS);
    let features = view.plan.features | material_features;
    let counting = |features: Features, is_see_through: bool| {
        let mut overrides = Override::features(features);
        overrides.push(Override::new("TONE_CURVE", view.settings().tonemap as u32));
        overrides.push(Override::new("IS_SEE_THROUGH", is_see_through));
        overrides
    };
    let rounds = [
        ("find_nearest", MeshDraws::opaque(view), Override::features(mask_features)),
        ("count", MeshDraws::opaque(view), counting(features, false)),
        // As in the frame, see-through surfaces do not use the refined lists.
        ("count", MeshDraws::transparent(view), counting(features.without_pixel_shadows() - Features::REFINED, true)),
    ];
    for (entry, draws, overrides) in rounds {
        let round = Round { shader: Shader::Audit, entry, draws, overrides };
        round.record(recorder, view, &group, &attachment, [UVec2::ZERO, size]);
    }
    Ok(tallies)
}

/// In the order of the tallies, and with no ranges yet.
fn costs_of(kind: VolumeKind, tallies: &[Tally], lists: &ClusterLists) -> Vec<ItemCost> {
    let evaluated = |tally: &Tally| f64::from(tally[TALLY_EVALUATED as usize]);
    let worth = |tally: &Tally| match kind {
        VolumeKind::Light => {
            f64::from(tally[TALLY_LIGHT_HIGH as usize]) * 2_f64.powi(32) + f64::from(tally[TALLY_LIGHT_LOW as usize])
        }
        _ => f64::from(tally[TALLY_REACHED as usize]),
    };
    let total_evaluated = tallies.iter().map(evaluated).sum::<f64>().max(1.0);
    let total_worth = tallies.iter().map(worth).sum::<f64>().max(1.0);
    let cost = |(index, tally): (u32, &Tally)| ItemCost {
        index,
        pixels: tally[TALLY_EVALUATED as usize],
        pixels_reached: tally[TALLY_REACHED as usize],
        share_of_cost: evaluated(tally) / total_evaluated,
        share_of_worth: worth(tally) / total_worth,
        ..ItemCost::default()
    };
    let mut costs: Vec<_> = (0..).zip(tallies).map(cost).collect();
    for item in (0..lists.grid().cluster_count()).flat_map(|cluster| lists.list(cluster, kind)) {
        if let Some(cost) = costs.get_mut(*item as usize) {
            cost.clusters += 1;
        }
    }
    costs
}

/// None for a light that no pixel evaluates, since this view says nothing about it.
fn suggested_range(range: f32, tally: &Tally, light: &Light, request: &ViewRequest) -> Option<f32> {
    let for_surfaces = f32::from_bits(tally[TALLY_NEEDED_RANGE as usize]);
    // A line of sight that passes a lamp at a distance r gathers `density * candela / 4r` from the fog.
    let exposed_candela = light.intensity * light.color.max_element() * request.exposure();
    let for_fog = request.settings.fog_density * exposed_candela / (4.0 * FAINT_GLOW);
    let needed = rounded_up(for_surfaces.max(for_fog));
    (for_surfaces > 0.0 && needed < MAX_SUGGESTED_SHARE * range).then_some(needed)
}

/// To two digits.
fn rounded_up(metres: f32) -> f32 {
    let step = 10_f64.powf(f64::from(metres).log10().floor() - 1.0);
    ((f64::from(metres) / step).ceil() * step) as f32
}
