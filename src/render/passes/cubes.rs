use super::Shared;
use crate::gpu::Gpu;
use crate::gpu::bindings::{self, Layout, Slot};
use crate::gpu::pipeline::{Program, RenderState};
use crate::gpu::recorder::Attachments;
use crate::gpu::texture::Texture;
use crate::render::data::CubeMaps;
use crate::render::shaders::Shader;
use crate::render::{GpuStage, HDR_FORMAT, Recorder};
use wgpu::TextureViewDimension::Cube;

/// Fills a cube's unfiltered faces, and filters them.
#[derive(Debug)]
pub struct CubeFilter {
    layout: Layout,
    program: Program,
    smooth_sampler: wgpu::Sampler,
    panorama_sampler: wgpu::Sampler,
    /// Stands in for the flat source in passes that do not read one.
    any_image: Texture,
}

fn cube_view(texture: &Texture, first_level: u32, levels: Option<u32>) -> wgpu::TextureView {
    texture.texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(Cube),
        base_mip_level: first_level,
        mip_level_count: levels,
        array_layer_count: Some(6),
        ..Default::default()
    })
}

impl CubeFilter {
    pub fn new(gpu: &Gpu, shared: &Shared) -> Self {
        let layout = Layout::new(
            gpu,
            "cube filter",
            wgpu::ShaderStages::FRAGMENT,
            &[Slot::Sampler, Slot::IMAGE, Slot::Filtered(Cube)],
        );
        Self {
            program: Program::new(gpu, "cube filter", Shader::Cubes.source(gpu), &[Some(&layout)]),
            layout,
            smooth_sampler: shared.smooth_sampler.clone(),
            panorama_sampler: shared.panorama_sampler.clone(),
            any_image: shared.split_sum_table.clone(),
        }
    }

    pub fn fill_from_panorama(&self, recorder: &mut Recorder, cubes: &CubeMaps, panorama: &Texture) {
        let group = self.bind(&recorder.gpu, &self.panorama_sampler, panorama, &cube_view(&cubes.diffuse, 0, None));
        (0..6).for_each(|face| self.draw(recorder, cubes, "from_panorama", &group, (&cubes.unfiltered, face, 0)));
    }

    pub fn fill_face(&self, recorder: &mut Recorder, cubes: &CubeMaps, face: u32, picture: &Texture) {
        let group = self.bind(&recorder.gpu, &self.smooth_sampler, picture, &cube_view(&cubes.diffuse, 0, None));
        self.draw(recorder, cubes, "from_picture", &group, (&cubes.unfiltered, face, 0));
    }

    /// Filters the unfiltered faces into cube number `cube`.
    pub fn filter(&self, recorder: &mut Recorder, cubes: &CubeMaps, cube: u32) {
        let mut draw_cube = |entry, source: wgpu::TextureView, target: &Texture, cube: u32, level: u32| {
            let group = self.bind(&recorder.gpu, &self.smooth_sampler, &self.any_image, &source);
            (0..6).for_each(|face| self.draw(recorder, cubes, entry, &group, (target, 6 * cube + face, level)));
        };
        for level in 1..cubes.unfiltered.texture.mip_level_count() {
            draw_cube("halve", cube_view(&cubes.unfiltered, level - 1, Some(1)), &cubes.unfiltered, 0, level);
        }
        for level in 0..=cubes.last_level() {
            // At the same size, halving is a copy.
            draw_cube(
                if level == 0 { "halve" } else { "filter_specular" },
                cubes.unfiltered.view.clone(),
                &cubes.specular,
                cube,
                level,
            );
        }
        draw_cube("filter_diffuse", cubes.unfiltered.view.clone(), &cubes.diffuse, cube, 0);
    }

    fn bind(&self, gpu: &Gpu, sampler: &wgpu::Sampler, flat: &Texture, cube: &wgpu::TextureView) -> wgpu::BindGroup {
        self.layout.bind(gpu, [bindings::sampler(sampler), flat.binding(), wgpu::BindingResource::TextureView(cube)])
    }

    fn draw(
        &self,
        recorder: &mut Recorder,
        cubes: &CubeMaps,
        entry: &'static str,
        group: &wgpu::BindGroup,
        (target, layer, level): (&Texture, u32, u32),
    ) {
        let parameter = cubes.unfiltered.size().x.ilog2() << 24 | level << 16 | cubes.last_level() << 8 | (layer % 6);
        let pipeline = (&self.program, RenderState::screen(entry, HDR_FORMAT, None));
        recorder.screen_pass(
            GpuStage::Probes,
            Attachments::replacing(&target.face(layer, level)),
            pipeline,
            group,
            parameter,
        );
    }
}
