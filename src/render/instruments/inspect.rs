//! The pixel inspector: it asks the shaders what they did at one pixel of the last frame.

use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::pipeline::{DEPTH_FORMAT, Program, RenderState};
use crate::gpu::readback::Readback;
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{GpuError, buffer};
use crate::render::data::VERTEX_BUFFERS;
use crate::render::passes::primitive_state;
use crate::render::records::{InspectedEntry, InspectedPixel};
use crate::render::shaders::{ENTRY_DIRECTIONAL, ENTRY_VISITED, MOST_INSPECTED_ENTRIES, Shader, feature};
use crate::render::{GpuStage, Renderer};
use crate::visibility::{Draw, VolumeKind};
use glam::{UVec2, UVec3, Vec3};
use std::collections::HashSet;
use wgpu::BufferUsages;

/// The two atomics of inspect.wgsl's `Findings`, and their padding.
const HEADER_BYTES: usize = 16;
/// Three lists, each as the cluster has it and as it was visited, and the directional lights.
const ENTRY_ROOM: usize = 7 * MOST_INSPECTED_ENTRIES as usize;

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
    /// Tile across, tile down, and slice.
    pub cluster: UVec3,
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
}

#[derive(Debug)]
pub struct Inspector {
    program: Program,
    findings: wgpu::Buffer,
    group: wgpu::BindGroup,
    /// Never read or written: a pass needs an attachment to have a size.
    attachment: Option<Texture>,
}

impl Inspector {
    /// None if the device's fragment shaders cannot write to buffers.
    pub fn new(renderer: &Renderer) -> Option<Self> {
        let (gpu, shared) = (renderer.gpu(), &renderer.passes.shared);
        let flags = gpu.adapter.get_downlevel_capabilities().flags;
        flags.contains(wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE).then(|| {
            let layout = Layout::new(gpu, "findings", wgpu::ShaderStages::FRAGMENT, &[Slot::WritableStorage]);
            let groups = [&shared.camera_layout, &shared.lighting_layout, &shared.material_layout, &layout].map(Some);
            let bytes = HEADER_BYTES + size_of::<InspectedPixel>() + ENTRY_ROOM * size_of::<InspectedEntry>();
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let findings = buffer::create(gpu, "findings", usage, bytes as u64);
            Self {
                program: Program::new(gpu, "inspector", Shader::Inspect.source(gpu), &groups),
                group: layout.bind(gpu, [findings.as_entire_binding()]),
                findings,
                attachment: None,
            }
        })
    }

    /// Waits for the GPU. `pixel` is in the frame as it was drawn, before `render_scale` is undone. None where no
    /// surface covers it.
    pub fn inspect(&mut self, renderer: &mut Renderer, pixel: UVec2) -> Result<Option<Inspection>, GpuError> {
        let Some((drawn, draw_list)) = renderer.main_view.last_frame() else { return Ok(None) };
        let (size, features) = (drawn.picture.size(), drawn.features & !(feature::MSAA | feature::DEBUG_VIEW));
        let (pixel, opaque_count) = (pixel.min(size - 1), draw_list.opaque().len());
        let draws = [draw_list.opaque(), draw_list.transparent()].concat();
        TextureSpec::target("inspector's attachment", size, DEPTH_FORMAT)
            .keep_in(renderer.gpu(), &mut self.attachment)?;

        renderer.recorder.encoder.clear_buffer(&self.findings, 0, None);
        for _round in 0..2 {
            self.draw(renderer, pixel, "find", &draws, |bits| {
                bits & (feature::BASE_COLOR_TEXTURE | feature::UV_TRANSFORMS)
            });
        }
        let Some(instance) = self.read(renderer)?.0.instance.checked_sub(1) else { return Ok(None) };
        let Some(place) = draws.iter().position(|draw| draw.instances.contains(&instance)) else { return Ok(None) };
        // As in the frame, see-through surfaces do not use the refined lists.
        let features = if place < opaque_count { features } else { features & !feature::REFINED };
        let alone = Draw { instances: instance..instance + 1, ..draws[place].clone() };
        self.draw(renderer, pixel, "explain", &[alone], |bits| bits | features);
        let (found, entries) = self.read(renderer)?;
        Ok(Some(inspection(renderer, found, &entries)))
    }

    fn draw(
        &self,
        renderer: &mut Renderer,
        pixel: UVec2,
        entry: &'static str,
        draws: &[Draw],
        features: impl Fn(u32) -> u32,
    ) {
        let depth = self.attachment.as_ref().map(|attachment| &attachment.view);
        let mut pass = renderer.recorder.render_pass(GpuStage::Post, Attachments { depth, ..Default::default() });
        pass.set_scissor_rect(pixel.x, pixel.y, 1, 1);
        renderer.main_view.bind_last_frame(&mut pass);
        pass.set_bind_group(3, &self.group, &[]);
        let geometry = renderer.world.geometry();
        geometry.draw_all(&mut pass, &self.program, draws, |_, draw| RenderState {
            vertex: "place_vertex",
            buffers: VERTEX_BUFFERS,
            fragment: Some(entry),
            features: Some(features(geometry.materials.features(draw.material))),
            primitive: primitive_state(geometry.scene, draw, true),
            color: None,
            depth: Some((wgpu::CompareFunction::Always, false)),
            samples: 1,
        });
    }

    fn read(&self, renderer: &mut Renderer) -> Result<(InspectedPixel, Vec<InspectedEntry>), GpuError> {
        let mut readback = Readback::new(renderer.gpu(), self.findings.size());
        renderer.recorder.encoder.copy_buffer_to_buffer(&self.findings, 0, &readback.buffer, 0, None);
        renderer.recorder.submit();
        renderer.recorder.forget_passes();
        let rows: Vec<InspectedEntry> = readback.wait_for(renderer.gpu())?;
        let (head, entries) = rows.split_at((HEADER_BYTES + size_of::<InspectedPixel>()) / size_of::<InspectedEntry>());
        let found: InspectedPixel = bytemuck::pod_read_unaligned(&bytemuck::cast_slice(head)[HEADER_BYTES..]);
        Ok((found, entries[..entries.len().min(found.entry_count as usize)].to_vec()))
    }
}

fn inspection(renderer: &Renderer, found: InspectedPixel, entries: &[InspectedEntry]) -> Inspection {
    let (world, label) = (&renderer.world, |entry: &InspectedEntry| (entry.label >> 28 & 7, entry.label & 0xfff_ffff));
    let visits: HashSet<_> = entries.iter().map(label).filter(|&(kind, _)| kind >= ENTRY_VISITED).collect();
    let (mut listed, mut lengths) = (<[Vec<Contribution>; 3]>::default(), [0; 8]);
    for entry in entries {
        let (kind, number) = label(entry);
        lengths[kind as usize] += 1;
        let (list, item) = match VolumeKind::ALL.get(kind as usize) {
            Some(VolumeKind::Probe) => (VolumeKind::Probe, world.live.probes_by_size()[number as usize]),
            Some(&list) => (list, number),
            None if kind == ENTRY_DIRECTIONAL => (VolumeKind::Light, world.volumes.directional_lights[number as usize]),
            None => continue,
        };
        let is_visited = kind == ENTRY_DIRECTIONAL || visits.contains(&(ENTRY_VISITED + kind, number));
        listed[list as usize].push(Contribution {
            item,
            is_visited,
            reaches: entry.label >> 31 == 1,
            given: entry.given,
        });
    }
    for list in &mut listed {
        // The bits of a positive float sort as the float does.
        let rank = |entry: &Contribution| (entry.given.element_sum().abs().to_bits(), entry.reaches, entry.is_visited);
        list.sort_by_key(|entry| std::cmp::Reverse(rank(entry)));
    }
    let objects = renderer.main_view.last_frame().map_or(&[][..], |(_, draw_list)| draw_list.objects());
    let InspectedPixel { position, normal, base_color, alpha, roughness, metallic, cluster, .. } = found;
    Inspection {
        object: objects[found.instance as usize - 1],
        position,
        normal,
        base_color,
        alpha,
        roughness,
        metallic,
        is_unlit: found.is_unlit != 0,
        cluster,
        listed,
        is_cut_short: lengths.contains(&MOST_INSPECTED_ENTRIES),
    }
}
