//! Renders into a texture of your own, on a device of your own: `cargo run --release --example own_texture`.

use froxel::gpu::Gpu;
use froxel::render::{CpuStage, Renderer};
use froxel::wgpu;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("my viewport"),
        size: wgpu::Extent3d { width: 320, height: 180, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Bgra8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });

    let gpu = Gpu::from_device(adapter, device, queue);
    let mut renderer = Renderer::new(&gpu, froxel::catalog::swarm(1000))?;
    // Without this, each pipeline is compiled in the first frame that needs it.
    renderer.compile_pipelines(texture.format())?.wait()?;
    for frame in 0..3 {
        renderer.set_time(f64::from(frame) / 60.0);
        let stats = renderer.render(&texture)?;
        // The work is submitted by now, so your own passes can read the texture.
        println!("frame {frame}: lists built in {:.2} ms", stats.cpu_ms(CpuStage::Clusters));
    }
    Ok(gpu.wait()?)
}
