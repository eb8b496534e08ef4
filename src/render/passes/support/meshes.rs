//! The one loop that issues mesh draws, for every pass that has any.

use crate::gpu::Gpu;
use crate::render::gpu_scene::{GpuScene, Instances};
use crate::render::interface::{Context, Features, RenderState, VertexStage, records};
use crate::render::view::ViewInputs;
use crate::scene::{AlphaMode, Scene, Topology};
use crate::visibility::{Draw, Side};
use std::ops::Range;

/// What a pass does with back faces. A two-sided material always keeps its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackFaces {
    Culled,
    Kept,
}

/// How an alpha mask cuts its holes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskMethod {
    /// The material has no mask.
    None,
    Discard,
    /// With MSAA, sample by sample.
    SampleMask,
}

/// All about a draw that can call for another pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawVariant {
    pub material_features: Features,
    pub is_blended: bool,
    is_masked: bool,
    topology: Topology,
    is_mirrored: bool,
    is_double_sided: bool,
    /// For one of the two rounds of a draw that [goes side by side](Draw::near_side).
    side_left_out: Option<wgpu::Face>,
}

impl DrawVariant {
    const TERRAIN: Self = Self {
        material_features: Features::TERRAIN,
        is_blended: false,
        is_masked: false,
        topology: Topology::Triangles,
        is_mirrored: false,
        is_double_sided: false,
        side_left_out: None,
    };

    fn of(scene: &Scene, gpu_scene: &GpuScene, draw: &Draw) -> Self {
        let material = &scene.materials()[draw.material.index()];
        let mesh = &scene.meshes()[draw.mesh.index()];
        Self {
            material_features: gpu_scene.materials.features(draw.material),
            is_blended: material.alpha_mode == AlphaMode::Blend,
            is_masked: material.is_masked(),
            topology: mesh.topology(),
            is_mirrored: draw.is_mirrored,
            is_double_sided: material.double_sided,
            side_left_out: None,
        }
    }

    pub fn primitive(&self, back_faces: BackFaces) -> wgpu::PrimitiveState {
        let culls = !self.is_double_sided && back_faces == BackFaces::Culled;
        wgpu::PrimitiveState {
            topology: match self.topology {
                Topology::Points => wgpu::PrimitiveTopology::PointList,
                Topology::Lines => wgpu::PrimitiveTopology::LineList,
                Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            },
            front_face: if self.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: if culls { Some(wgpu::Face::Back) } else { self.side_left_out },
            ..Default::default()
        }
    }

    pub fn mask_method(&self, gpu: &Gpu, samples: u32) -> MaskMethod {
        if !self.is_masked {
            MaskMethod::None
        } else if samples == 1 || !gpu.has_sample_masks() {
            MaskMethod::Discard
        } else {
            MaskMethod::SampleMask
        }
    }
}

/// Draws, with the scene whose meshes and materials they name.
#[derive(Clone, Copy)]
pub struct MeshDraws<'a> {
    scene: &'a Scene,
    gpu_scene: &'a GpuScene,
    draws: &'a [Draw],
    sorted: Option<SortedIndices<'a>>,
    indirect: Option<IndirectDraws<'a>>,
    patches: Option<Patches<'a>>,
}

/// Some of the terrain's patches in a buffer.
#[derive(Clone, Copy)]
struct Patches<'a> {
    buffer: &'a wgpu::Buffer,
    first: u32,
    end: u32,
}

/// For draws whose instances the GPU has culled.
#[derive(Clone, Copy)]
struct IndirectDraws<'a> {
    /// A [`records::CulledDraw`] for each.
    buffer: &'a wgpu::Buffer,
    instances: &'a Instances,
}

/// Indices that some of the draws take in place of their meshes' own.
#[derive(Clone, Copy)]
struct SortedIndices<'a> {
    buffer: &'a wgpu::Buffer,
    /// One for each draw, or none at all in a rehearsal.
    ranges: &'a [Option<Range<u32>>],
}

impl<'a> MeshDraws<'a> {
    /// Draws that are issued just as they are listed.
    pub fn new(scene: &'a Scene, gpu_scene: &'a GpuScene, draws: &'a [Draw]) -> Self {
        Self { scene, gpu_scene, draws, sorted: None, indirect: None, patches: None }
    }

    /// Adds the terrain, if there is one. It comes last, since objects stand in front of it.
    pub fn with_patches(self, buffer: &'a wgpu::Buffer, patches: Range<u32>) -> Self {
        let patches =
            self.scene.terrain.is_some().then_some(Patches { buffer, first: patches.start, end: patches.end });
        Self { patches, ..self }
    }

    pub fn opaque(view: &ViewInputs<'a>) -> Self {
        Self::opaque_objects(view).with_patches(view.buffers.patches.buffer(), 0..view.patch_count)
    }

    /// Without the terrain.
    pub fn opaque_objects(view: &ViewInputs<'a>) -> Self {
        let instances = &view.buffers.instances;
        let indirect =
            view.buffers.culling.as_ref().map(|culling| IndirectDraws { buffer: culling.draws.buffer(), instances });
        Self { indirect, ..Self::new(view.scene, view.gpu_scene, view.opaque_draws) }
    }

    pub fn transparent(view: &ViewInputs<'a>) -> Self {
        let sorted = Some(SortedIndices { buffer: view.buffers.sorted_indices.buffer(), ranges: view.sorted_ranges });
        Self { sorted, ..Self::new(view.scene, view.gpu_scene, view.transparent_draws) }
    }

    /// The instances must be set, and every bind group but the material's.
    pub fn draw(self, pass: &mut wgpu::RenderPass, context: &Context, state_for: impl Fn(DrawVariant) -> RenderState) {
        let meshes = &self.gpu_scene.meshes;
        let mut current_variant = None;
        let mut current_page = None;
        for (position, draw) in self.draws.iter().enumerate() {
            let mesh = meshes.range(draw.mesh);
            if current_page != Some(mesh.page) {
                current_page = Some(mesh.page);
                meshes.pages()[mesh.page as usize].set(pass);
            }
            self.gpu_scene.materials.textures(draw.material).set(pass);
            let mut indices = mesh.first_index + draw.indices.start..mesh.first_index + draw.indices.end;
            if let Some(sorted) = self.sorted
                && let Some(Some(range)) = sorted.ranges.get(position)
            {
                pass.set_index_buffer(sorted.buffer.slice(..), wgpu::IndexFormat::Uint32);
                indices = range.clone();
                // The next draw has to set its page's own indices again.
                current_page = None;
            }

            let whole = DrawVariant::of(self.scene, self.gpu_scene, draw);
            for &side_left_out in rounds_of(draw) {
                let variant = DrawVariant { side_left_out, ..whole };
                if current_variant != Some(variant) {
                    current_variant = Some(variant);
                    context.pipelines.set_render(pass, state_for(variant));
                }
                match self.indirect {
                    Some(IndirectDraws { buffer, instances }) => {
                        instances.set(pass, draw.instances.start);
                        pass.draw_indexed_indirect(buffer, (position * size_of::<records::CulledDraw>()) as u64);
                    }
                    None => pass.draw_indexed(indices.clone(), mesh.first_vertex as i32, draw.instances.clone()),
                }
            }
        }
        if let Some(indirect) = self.indirect {
            indirect.instances.set(pass, 0);
        }
        if let Some(Patches { buffer, first, end }) = self.patches {
            context.pipelines.set_render(pass, with_terrain_vertices(state_for(DrawVariant::TERRAIN)));
            self.gpu_scene.terrain.draw(pass, buffer, first..end);
        }
    }
}

/// The terrain's vertex stages give what the meshes' do, so any pass's fragment stage serves it too.
fn with_terrain_vertices(state: RenderState) -> RenderState {
    let needs_only_depth = state.vertex == VertexStage::MESH_POSITIONS;
    RenderState {
        vertex: if needs_only_depth { VertexStage::TERRAIN_POSITIONS } else { VertexStage::TERRAIN },
        ..state
    }
}

/// For each round of a draw, the side that it leaves out. The first of two rounds leaves out the near side.
fn rounds_of(draw: &Draw) -> &'static [Option<wgpu::Face>] {
    match draw.near_side {
        None => &[None],
        Some(Side::Front) => &[Some(wgpu::Face::Front), Some(wgpu::Face::Back)],
        Some(Side::Back) => &[Some(wgpu::Face::Back), Some(wgpu::Face::Front)],
    }
}
