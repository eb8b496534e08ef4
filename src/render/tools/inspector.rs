//! The pixel inspector: it asks the shaders what they did at one pixel of the last frame. Nothing waits for the answer.

use super::debug::FrozenView;
use super::last_frame::LastFrame;
use super::side_effects::{Round, can_write_from_fragments};
use crate::gpu::buffer::create_buffer;
use crate::gpu::readback::Readback;
use crate::gpu::texture::{CachedTexture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::interface::bindings::InspectorBindings;
use crate::render::interface::constants::{ENTRY_DIRECTIONAL, ENTRY_VISITED, MAX_INSPECTED_ENTRIES};
use crate::render::interface::formats::DEPTH_FORMAT;
use crate::render::interface::records::{InspectedEntry, InspectedPixel};
use crate::render::interface::{Features, Override, Recorder, Shader};
use crate::render::passes::support::meshes::MeshDraws;
use crate::render::view::ViewInputs;
use crate::visibility::{LiveScene, Revisions, VolumeKind};
use glam::{UVec2, UVec3, Vec3};
use std::collections::HashSet;
use wgpu::BufferUsages;

/// Three lists, each as the cluster has it and as it was visited, and the directional lights.
const MAX_ENTRIES: usize = 7 * MAX_INSPECTED_ENTRIES as usize;

/// What the nearest surface at a pixel is, and what was listed for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Inspection {
    pub object: u32,
    pub position: Vec3,
    pub normal: Vec3,
    pub base_color: Vec3,
    pub alpha: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub is_unlit: bool,
    /// Tile across, tile down, and slice. None if the point lies outside a frozen view.
    pub cluster: Option<UVec3>,
    /// For each [`VolumeKind`], from the largest contribution down. Directional lights are among the lights.
    pub listed: [Vec<Contribution>; 3],
    /// Whether a list was too long to be shown whole.
    pub is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contribution {
    /// Its number in the scene.
    pub item: u32,
    /// Whether the shading loop met it. Refining drops the others.
    pub is_visited: bool,
    /// Whether its volume holds the point.
    pub reaches: bool,
    /// A light's radiance toward the eye. For a decal or a probe, its share of the surface in every channel.
    pub given: Vec3,
}

impl Inspection {
    pub fn direct_light(&self) -> Vec3 {
        self.listed[VolumeKind::Light as usize].iter().map(|light| light.given).sum()
    }

    /// Puts the point's cluster in a frozen view, with its lists, in place of those of the camera that looks on.
    pub fn move_to_frozen(&mut self, frozen: &FrozenView, live: &LiveScene) {
        self.cluster = frozen.cluster_holding(self.position);
        let lists = frozen.clusters().lists();
        let Some(cell) = self.cluster else { return };
        let size = UVec3::from(lists.grid().size());
        for (kind, listed) in VolumeKind::ALL.into_iter().zip(&mut self.listed) {
            let in_scene =
                |&entry: &u32| if kind == VolumeKind::Probe { live.probes_by_size()[entry as usize] } else { entry };
            let known: HashSet<u32> = listed.iter().filter(|entry| entry.reaches).map(|entry| entry.item).collect();
            let frozen_list = lists.list(((cell.z * size.y + cell.y) * size.x + cell.x) as usize, kind);
            // What reaches the point is in the lists of every view. A frozen view's are never refined.
            listed.retain(|entry| entry.reaches);
            let others = frozen_list.iter().map(in_scene).filter(|item| !known.contains(item));
            listed.extend(others.map(|item| Contribution {
                item,
                is_visited: true,
                reaches: false,
                given: Vec3::ZERO,
            }));
        }
    }
}

/// The start of the shader's `InspectorOutput`. The entries follow it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Header {
    asked_pixel: UVec2,
    nearest: u32,
    is_written: u32,
    pixel: InspectedPixel,
}

#[derive(Debug)]
pub struct Inspector {
    output: wgpu::Buffer,
    readback: Readback,
    attachment: CachedTexture,
    /// The state of the scene whose items the answer on its way names.
    asked_of: Revisions,
}

impl Inspector {
    /// None if the device's fragment shaders cannot write to buffers.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        if !can_write_from_fragments(gpu) {
            return None;
        }
        let bytes = (size_of::<Header>() + MAX_ENTRIES * size_of::<InspectedEntry>()) as u64;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Some(Self {
            output: create_buffer(gpu, "inspector's output", usage, bytes),
            readback: Readback::new(gpu, bytes),
            attachment: CachedTexture::default(),
            asked_of: Revisions::default(),
        })
    }

    /// Whether an answer is on its way.
    pub fn is_busy(&self) -> bool {
        !self.readback.is_idle()
    }

    /// Asks about a pixel of the frame as it was drawn, before `render_scale` is undone. It must not be busy.
    pub fn request(&mut self, frame: LastFrame, pixel: UVec2) -> Result<(), GpuError> {
        let Some(view) = frame.inputs() else { return Ok(()) };
        self.record(&mut Recorder::untimed(frame.context()), &view, pixel)?;
        self.asked_of = frame.live().revisions();
        Ok(())
    }

    pub(in crate::render) fn record(
        &mut self,
        recorder: &mut Recorder,
        view: &ViewInputs,
        pixel: UVec2,
    ) -> Result<(), GpuError> {
        let context = recorder.context();
        let size = view.plan.request.size;
        let pixel = pixel.min(size - 1);
        let attachment =
            self.attachment.get(&context.gpu, TextureSpec::target("inspector's attachment", size, DEPTH_FORMAT))?;
        let output = context.bind(InspectorBindings { output: self.output.as_entire_binding() });

        // One pipeline serves all the materials, since it is not yet known which of them the pixel shows.
        let material_features = view.gpu_scene.surface_features();
        let mask_features = material_features & (Features::BASE_COLOR_TEXTURE | Features::UV_TRANSFORMS);
        let features = (view.plan.features - Features::MSAA - Features::DEBUG_VIEW) | material_features;
        let opaque = MeshDraws::opaque(view);
        let transparent = MeshDraws::transparent(view);
        let rounds = [
            ("find_nearest", opaque, mask_features),
            ("find_nearest", transparent, mask_features),
            ("explain", opaque, features),
            // As in the frame, see-through surfaces do not use the refined lists.
            ("explain", transparent, features.without_pixel_shadows() - Features::REFINED),
        ];

        let header = Header { asked_pixel: pixel, ..bytemuck::Zeroable::zeroed() };
        context.gpu.queue().write_buffer(&self.output, 0, bytemuck::bytes_of(&header));
        for (entry, draws, features) in rounds {
            let round = Round { shader: Shader::Inspector, entry, draws, overrides: Override::features(features) };
            round.record(recorder, view, &output, &attachment, [pixel, UVec2::ONE]);
        }
        self.readback.copy_buffer(recorder.encoder(), &self.output);
        Ok(())
    }

    /// The answer, once it has arrived. It is `Some(None)` where no surface covers the pixel. An answer about items
    /// that the scene no longer has is dropped.
    pub fn take(&mut self, frame: LastFrame) -> Option<Option<Inspection>> {
        let rows: Vec<InspectedEntry> = self.readback.take()?;
        if !self.asked_of.has_same_items_as(&frame.live().revisions()) {
            return None;
        }
        let (header, entries) = rows.split_at(size_of::<Header>() / size_of::<InspectedEntry>());
        let header: Header = bytemuck::pod_read_unaligned(bytemuck::cast_slice(header));
        let entries = &entries[..entries.len().min(header.pixel.entry_count as usize)];
        Some((header.is_written != 0).then(|| decode(frame, &header.pixel, entries)))
    }
}

/// An entry's label, unpacked.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Label {
    reaches: bool,
    /// An `ENTRY` constant.
    kind: u32,
    /// As the shader numbers the items of that kind.
    number: u32,
}

impl Label {
    fn of(entry: &InspectedEntry) -> Self {
        Self { reaches: entry.label >> 31 == 1, kind: (entry.label >> 28) & 7, number: entry.label & 0xfff_ffff }
    }
}

fn decode(frame: LastFrame, pixel: &InspectedPixel, entries: &[InspectedEntry]) -> Inspection {
    let labels: HashSet<Label> = entries.iter().map(Label::of).collect();
    let mut listed = <[Vec<Contribution>; 3]>::default();
    let mut count_of_kind = [0; 8];
    for entry in entries {
        let Label { reaches, kind, number } = Label::of(entry);
        count_of_kind[kind as usize] += 1;
        let (list, item) = match VolumeKind::ALL.get(kind as usize) {
            Some(VolumeKind::Probe) => (VolumeKind::Probe, frame.live().probes_by_size()[number as usize]),
            Some(&list) => (list, number),
            None if kind == ENTRY_DIRECTIONAL => {
                (VolumeKind::Light, frame.gpu_scene().lights.directional()[number as usize])
            }
            None => continue,
        };
        let visit = Label { reaches: false, kind: ENTRY_VISITED + kind, number };
        let is_visited = kind == ENTRY_DIRECTIONAL || labels.contains(&visit);
        listed[list as usize].push(Contribution { item, is_visited, reaches, given: entry.contribution });
    }
    for list in &mut listed {
        // The bits of a positive float sort as the float does.
        let rank = |entry: &Contribution| (entry.given.element_sum().abs().to_bits(), entry.reaches, entry.is_visited);
        list.sort_by_key(|entry| std::cmp::Reverse(rank(entry)));
    }
    Inspection {
        object: pixel.object,
        position: pixel.position,
        normal: pixel.normal,
        base_color: pixel.base_color,
        alpha: pixel.alpha,
        roughness: pixel.roughness,
        metallic: pixel.metallic,
        is_unlit: pixel.is_unlit != 0,
        cluster: Some(pixel.cluster),
        listed,
        is_cut_short: count_of_kind.contains(&MAX_INSPECTED_ENTRIES),
    }
}
