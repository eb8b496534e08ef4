//! Draws motion vectors, for the objects that have moved or bent since the frame before. Still ones cost nothing.

use super::gather;
use crate::gpu::GpuError;
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::texture::{CachedTexture, Texture, TextureSpec};
use crate::render::gpu_scene::Instances;
use crate::render::interface::bindings::MotionBindings;
use crate::render::interface::formats::{ATTRIBUTE_SLOT, HDR_FORMAT, MOTION_BUFFERS, POSITION_SLOT};
use crate::render::interface::{Attachments, Recorder, RenderState, Shader, VertexStage};
use crate::render::stats::GpuStage;
use crate::render::view::ViewInputs;
use crate::scene::{MeshId, Vertex};
use crate::visibility::{Draw, DrawList};
use std::collections::HashMap;
use wgpu::{BlendComponent, BlendFactor, BlendState};

const VERTEX_STAGE: VertexStage = VertexStage { file: "motion", entry: "transform_twice", buffers: MOTION_BUFFERS };

#[derive(Debug, Default)]
pub struct Motion {
    vectors: CachedTexture,
    moved: DrawList,
    /// None until something has moved.
    instances: Option<Instances>,
    /// None unless a skin or a morph target moves some mesh.
    previous_pose: Option<Pose>,
}

/// The vertices of the meshes that bend, as one frame drew them.
#[derive(Debug)]
struct Pose {
    positions: GrowingBuffer,
    /// Where each mesh starts, in bytes.
    starts: HashMap<MeshId, u64>,
    meshes_revision: u64,
}

impl Motion {
    /// Returns the vectors, or None if nothing in view has moved.
    pub fn record(&mut self, recorder: &mut Recorder, view: &ViewInputs) -> Result<Option<Texture>, GpuError> {
        self.previous_pose.take_if(|pose| pose.meshes_revision != view.live.revisions().meshes);
        let (opaque_state, see_through_state) = states(view);
        recorder.may_need(gather::state());
        recorder.may_need(opaque_state.clone());
        recorder.may_need(see_through_state.clone());

        // The view's own instances may have been culled on the GPU, so the moved ones are listed anew.
        self.moved.fill_with(view.live, &view.plan.request.view, moved_in_view(view));
        let spec = TextureSpec::target("motion vectors", view.plan.request.size, HDR_FORMAT);
        let vectors = self.vectors.get_if(!self.moved.objects().is_empty(), recorder.gpu(), spec)?;
        if let Some(vectors) = &vectors {
            let context = recorder.context();
            let mut instances = self.instances.take().unwrap_or_else(|| Instances::new(&context.gpu));
            instances.upload(&context.gpu, self.moved.objects())?;
            gather::record(recorder, &view.gpu_scene.objects, &instances);
            let group = context.bind(MotionBindings {
                previous_objects: view.gpu_scene.objects.pages()[0].previous_records(),
                depth_buffer: view.targets.readable_depth().binding(),
            });
            let mut pass = recorder.render_pass(GpuStage::Taa, Attachments::replacing(&vectors.view));
            view.camera_group.set(&mut pass);
            group.set(&mut pass);
            instances.set(&mut pass, 0);
            for (state, draws) in [(opaque_state, self.moved.opaque()), (see_through_state, self.moved.transparent())] {
                if !draws.is_empty() {
                    context.pipelines.set_render(&mut pass, state);
                    draws.iter().for_each(|draw| self.draw(&mut pass, view, draw));
                }
            }
            self.instances = Some(instances);
        }
        self.keep_pose(recorder, view)?;
        Ok(vectors)
    }

    pub fn bytes(&self) -> u64 {
        self.vectors.bytes() + self.previous_pose.as_ref().map_or(0, |pose| pose.positions.bytes())
    }

    /// The two buffers of positions start in different places, so each is set from its mesh's first vertex on.
    fn draw(&self, pass: &mut wgpu::RenderPass, view: &ViewInputs, draw: &Draw) {
        let mesh = view.gpu_scene.meshes.range(draw.mesh);
        let page = &view.gpu_scene.meshes.pages()[mesh.page as usize];
        let positions = page.positions().slice(u64::from(mesh.first_vertex) * Vertex::POSITION_BYTES as u64..);
        let previous_positions = match &self.previous_pose {
            Some(pose) if let Some(&start) = pose.starts.get(&draw.mesh) => pose.positions.buffer().slice(start..),
            _ => positions,
        };
        pass.set_vertex_buffer(POSITION_SLOT, positions);
        pass.set_vertex_buffer(ATTRIBUTE_SLOT, previous_positions);
        pass.set_index_buffer(page.indices().slice(..), wgpu::IndexFormat::Uint32);
        let indices = mesh.first_index + draw.indices.start..mesh.first_index + draw.indices.end;
        pass.draw_indexed(indices, 0, draw.instances.clone());
    }

    /// Copies this frame's pose for the next.
    fn keep_pose(&mut self, recorder: &mut Recorder, view: &ViewInputs) -> Result<(), GpuError> {
        let bending = &view.scene.animation.meshes;
        if bending.is_empty() {
            return Ok(());
        }
        let bytes_of =
            |mesh: MeshId| (view.scene.meshes()[mesh.index()].vertex_count() * Vertex::POSITION_BYTES) as u64;
        let pose = self.previous_pose.get_or_insert_with(|| Pose {
            positions: GrowingBuffer::new(recorder.gpu(), "previous positions", wgpu::BufferUsages::VERTEX),
            starts: HashMap::new(),
            meshes_revision: view.live.revisions().meshes,
        });
        pose.positions.reserve_exact(recorder.gpu(), bending.iter().copied().map(bytes_of).sum())?;
        let mut start = 0;
        for &mesh in bending {
            let range = view.gpu_scene.meshes.range(mesh);
            let source = view.gpu_scene.meshes.pages()[range.page as usize].positions();
            let source_start = u64::from(range.first_vertex) * Vertex::POSITION_BYTES as u64;
            recorder.encoder().copy_buffer_to_buffer(
                source,
                source_start,
                pose.positions.buffer(),
                start,
                bytes_of(mesh),
            );
            pose.starts.insert(mesh, start);
            start += bytes_of(mesh);
        }
        Ok(())
    }
}

/// For opaque surfaces, and for those that are see-through.
fn states(view: &ViewInputs) -> (RenderState, RenderState) {
    let state = |fragment| RenderState {
        vertex: VERTEX_STAGE,
        bound_depth_samples: view.targets.readable_depth().samples(),
        ..RenderState::screen(Shader::Motion, fragment, HDR_FORMAT)
    };
    let add = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
    (state("opaque_motion"), state("mark_see_through").with_blend(BlendState { color: add, alpha: add }))
}

/// Points and lines are left out.
fn moved_in_view(view: &ViewInputs) -> impl Iterator<Item = u32> {
    let frustum = view.plan.request.culling_view().frustum();
    view.gpu_scene.objects.moved().iter().copied().filter(move |&object| {
        let bounds = view.live.object_bounds(object);
        let mesh = &view.scene.meshes()[view.scene.objects[object as usize].mesh.index()];
        let is_switched_on = view.settings().transparency || !view.live.is_see_through(object);
        is_switched_on && mesh.triangle_count() > 0 && bounds.is_valid() && frustum.overlaps(&bounds)
    })
}
