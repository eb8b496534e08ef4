use crate::gpu::bindings::{Layout, Slot};
use crate::gpu::buffer::GrowingBuffer;
use crate::gpu::pipeline::Program;
use crate::gpu::{Gpu, GpuError};
use crate::render::data::VolumeBuffers;
use crate::render::shaders::Shader;
use crate::render::{GpuStage, Recorder};
use crate::visibility::LiveScene;
use glam::UVec3;

/// Brings the light records up to the scene's moment.
#[derive(Debug)]
pub struct MoveLights {
    layout: Layout,
    program: Program,
    moves: GrowingBuffer,
}

impl MoveLights {
    pub fn new(gpu: &Gpu) -> Self {
        let layout =
            Layout::new(gpu, "move lights", wgpu::ShaderStages::COMPUTE, &[Slot::Storage, Slot::WritableStorage]);
        let program = Program::new(gpu, "move lights", Shader::MoveLights.source(gpu), &[Some(&layout)]);
        Self { layout, program, moves: GrowingBuffer::new(gpu, "light moves", wgpu::BufferUsages::STORAGE) }
    }

    pub fn run(
        &mut self,
        recorder: &mut Recorder,
        volumes: &mut VolumeBuffers,
        live: &LiveScene,
    ) -> Result<(), GpuError> {
        let moves = volumes.take_moves(&recorder.gpu, live);
        if moves.is_empty() {
            return Ok(());
        }
        self.moves.write(&recorder.gpu, moves)?;
        let (bytes, workgroups) = (size_of_val(moves), UVec3::new(moves.len().div_ceil(64) as u32, 1, 1));
        let group = self.layout.bind(&recorder.gpu, [self.moves.binding_of(bytes), volumes.lights.binding()]);
        recorder.compute_pass(
            GpuStage::Upload,
            &self.program.compute("move_lights", None),
            &[(&group, &[])],
            workgroups,
        );
        Ok(())
    }
}
