//! Runs a compute shader as a library user would, with none of the renderer's machinery.

use crate::gpu::Gpu;
use crate::gpu::buffer::create_buffer;
use crate::gpu::readback::Readback;
use crate::selftest::rig::NoFigure;
use wgpu::BufferUsages;

pub struct Job<'a> {
    /// WGSL with one entry point, which takes the inputs and then the output as storage buffers of group 0.
    pub source: String,
    pub inputs: &'a [&'a [u8]],
    pub output_words: usize,
    pub workgroups: u32,
}

/// Waits for the GPU, and returns the output, which starts as zeros.
pub fn run(gpu: &Gpu, job: Job) -> Result<Vec<u32>, NoFigure> {
    let device = gpu.device();
    let source = wgpu::ShaderSource::Wgsl(job.source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("self-test"),
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("self-test"), source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    gpu.check()?;

    let mut buffers = Vec::new();
    for input in job.inputs {
        let buffer = create_buffer(gpu, "input", BufferUsages::STORAGE | BufferUsages::COPY_DST, input.len() as u64);
        gpu.write_buffer(&buffer, 0, input);
        buffers.push(buffer);
    }
    let output_bytes = (job.output_words * size_of::<u32>()) as u64;
    let output = create_buffer(gpu, "output", BufferUsages::STORAGE | BufferUsages::COPY_SRC, output_bytes);
    buffers.push(output.clone());
    let entries: Vec<_> = (0..)
        .zip(&buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let layout = pipeline.get_bind_group_layout(0);
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(job.workgroups, 1, 1);
    drop(pass);
    let mut readback = Readback::new(gpu, output_bytes);
    readback.copy_buffer(&mut encoder, &output);
    gpu.queue().submit([encoder.finish()]);
    gpu.wait()?;
    readback.take().ok_or_else(|| NoFigure::Failed("a result could not be read back".into()))
}
