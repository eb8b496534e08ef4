//! The BVH on the GPU, against the same tree on the CPU.

use crate::support::{Radiance, assert_not_blank, assert_same, picture_with, renderer_of, scene, with};
use froxel::geometry::{Aabb, Capsule, Ray, Sphere};
use froxel::glam::{UVec2, Vec2, Vec3};
use froxel::gpu::Gpu;
use froxel::scene::Scene;
use froxel::spatial::{Bvh, BvhBuilder, BvhOptions, PackedNode, Region, SpatialIndex, Step, TwoLevelBvh};
use froxel::visibility::LiveScene;
use froxel::visibility::queries::Surfaces;
use froxel::wgpu::{self, BufferUsages, util::DeviceExt};

const ITEMS: usize = 500;

/// A user's shader, which counts how often each query finds each item.
const USER_SHADER: &str = "
struct Shape { first: vec3f, kind: f32, second: vec3f, extent: f32 }
@group(0) @binding(0) var<storage> bvh: array<BvhNode>;
@group(0) @binding(1) var<storage> shapes: array<Shape>;
@group(0) @binding(2) var<storage, read_write> found: array<array<u32, 500>>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let shape = shapes[id.x];
    var query = bvh_box(0u, shape.first, shape.second);
    if shape.kind == 1.0 { query = bvh_sphere(0u, shape.first, shape.extent); }
    if shape.kind == 2.0 { query = bvh_ray(0u, shape.first, shape.second, shape.extent); }
    if shape.kind == 3.0 { query = bvh_capsule(0u, shape.first, shape.second, shape.extent); }
    while bvh_next(&query) { found[id.x][query.item]++; }
}";

fn found_on_gpu(gpu: &Gpu, bvh: &Bvh, shapes: &[[f32; 8]]) -> Vec<[u32; ITEMS]> {
    let (device, zeros, packed) = (gpu.device(), vec![0; 4 * ITEMS * shapes.len()], bvh.packed());
    let buffer =
        |contents, usage| device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let buffers = [bytemuck::cast_slice(&packed), bytemuck::cast_slice(shapes), &zeros[..]]
        .map(|contents| buffer(contents, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
    let readable = buffer(&zeros, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let source = wgpu::ShaderSource::Wgsl([PackedNode::WGSL, USER_SHADER].concat().into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = [0, 1, 2]
        .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
    let layout = pipeline.get_bind_group_layout(0);
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(shapes.len() as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&buffers[2], 0, &readable, 0, None);
    gpu.queue().submit([encoder.finish()]);
    readable.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    gpu.wait().unwrap();
    bytemuck::cast_slice(&readable.get_mapped_range(..).unwrap()).to_vec()
}

fn lab(settings: &str) -> Scene {
    let mut scene = froxel::catalog::scene("lab").unwrap();
    let seed = std::env::var("FROXEL_SEED").unwrap_or("0".into());
    scene.settings = with(scene.settings, &format!("scatter.objects={ITEMS} scatter.seed={seed} {settings}"));
    scene
}

#[test]
fn the_wgsl_queries_find_what_the_cpu_finds() {
    let (gpu, live) = (renderer_of(Scene::default()).gpu().clone(), LiveScene::new(lab(""), 0.0).unwrap());
    // On whole numbers, so that many shapes touch exactly and rays run along faces.
    let rounded = |bounds: Aabb| Aabb { min: bounds.min.floor(), max: bounds.max.ceil() };
    let boxes: Vec<_> = (0..ITEMS as u32).map(|object| rounded(live.object_bounds(object))).collect();
    let shape = |i: usize| {
        let (first, other, extent) = (boxes[i].min, boxes[i + 1].center(), 1.0 + (i % 23) as f32);
        let axis = 80.0 * Vec3::AXES[i % 3];
        let along = [other - first, other - first, axis, -axis, Vec3::ZERO][i % 5];
        let second = [first + extent, first, along, first + along][i % 4];
        [first.x, first.y, first.z, (i % 4) as f32, second.x, second.y, second.z, extent]
    };
    let shapes: Vec<_> = (0..400).map(shape).collect();
    let touches = |shape: &[f32; 8], bounds: &Aabb| {
        let (first, second, extent) = (Vec3::from_slice(shape), Vec3::from_slice(&shape[4..]), shape[7]);
        match shape[3] as u32 {
            0 => Aabb { min: first, max: second }.touches(bounds),
            1 => Sphere { center: first, radius: extent }.touches(bounds),
            2 => Ray::new(first, second).up_to(extent).touches(bounds),
            _ => Capsule { start: first, end: second, radius: extent }.touches(bounds),
        }
    };
    let mut found_by_kind = [0; 4];
    for (builder, leaf_size, kept) in
        [(BvhBuilder::Sah, 1, ITEMS), (BvhBuilder::Lbvh, 2, 300), (BvhBuilder::Ploc, 4, 499), (BvhBuilder::Sah, 4, 0)]
    {
        let mut bvh = Bvh::with_options(&boxes, BvhOptions::new(builder, leaf_size)).unwrap();
        (kept..ITEMS).for_each(|item| bvh.remove(item as u32).unwrap());
        for (number, (shape, found)) in shapes.iter().zip(found_on_gpu(&gpu, &bvh, &shapes)).enumerate() {
            for (item, (bounds, count)) in boxes.iter().zip(found).enumerate() {
                // The box that a shape starts on is touched without any rounding.
                let margin = if item == number { 0.0 } else { 1e-3 };
                let [least, most] =
                    [-margin, margin].map(|by| u32::from(item < kept && touches(shape, &bounds.grown(by))));
                assert!((least..=most).contains(&count), "{shape:?} finds {bounds:?} {count} times");
                found_by_kind[number % 4] += count;
            }
        }
    }
    assert!(found_by_kind.iter().all(|&count| count > 300), "{found_by_kind:?}");
}

/// Goes through the binary nodes, as the GPU does. The tree's own `closest_hit` would take the wide ones.
fn nodes_visited(tree: &TwoLevelBvh, ray: &Ray) -> usize {
    let (mut among_instances, mut among_triangles, mut limit) = (Vec::new(), Vec::new(), ray.reach());
    tree.top().along_ray(ray, &mut among_instances, |number, _| {
        let instance = tree.instances()[number as usize].unwrap();
        let (mesh, back) = (&tree.meshes()[instance.mesh as usize], instance.world_from_mesh.inverse());
        let local = Ray::new(back.transform_point3(ray.origin()), back.transform_vector3(ray.direction())).up_to(limit);
        mesh.tree().along_ray(&local, &mut among_triangles, |triangle, _| {
            limit = local.crossing(&mesh.triangles()[triangle as usize]).map_or(limit, |at| limit.min(at.distance));
            limit
        });
        limit
    });
    among_instances.iter().chain(&among_triangles).filter(|step| matches!(step, Step::Visited(_))).count()
}

#[test]
fn the_traversal_view_counts_the_nodes_that_the_cpu_visits_as_objects_move() {
    let (size, scene) = (UVec2::new(96, 64), lab("view=traversal scatter.layout=clumps scatter.moving=true"));
    let mut renderer = renderer_of(scene.clone());
    for (seconds, builder) in [(0.0, BvhBuilder::Sah), (1.5, BvhBuilder::Sah), (1.5, BvhBuilder::Median)] {
        let mut live = LiveScene::new(scene.clone(), 0.0).unwrap();
        let (mut settings, mut surfaces) = (scene.settings, Surfaces::default());
        settings.bvh_builder = builder;
        surfaces.tree(&live);
        live.set_settings(settings).unwrap();
        live.set_time(seconds);
        renderer.set_settings(settings).unwrap();
        renderer.set_time(seconds);

        let tree = surfaces.tree(&live);
        let (view, counts) = (scene.camera_at(seconds).view(size), Radiance::from_frame(&mut renderer, size));
        let (mut differing, mut most) = (0, 0);
        for pixel in (0..size.element_product()).map(|i| UVec2::new(i % size.x, i / size.x)) {
            let ndc = (2.0 * (pixel.as_vec2() + 0.5) / size.as_vec2() - 1.0) * Vec2::new(1.0, -1.0);
            let expected = nodes_visited(tree, &view.ray_at(ndc));
            differing += usize::from(counts.at(pixel.x, pixel.y).x != expected as f32);
            most = most.max(expected);
        }
        // A ray within rounding of a box, or of two boxes at one distance, may count otherwise.
        assert!(
            differing < 60 && most > 30,
            "{differing} pixels differ at {seconds} s with {builder:?}; at most {most}"
        );
    }
    drop(renderer);
    let empty = Radiance::of(self::scene("[settings]\nview = 'traversal'"), size);
    assert!(empty.texels.iter().all(|texel| texel.x <= 1.0));
}

#[test]
fn every_culling_structure_gives_the_same_picture() {
    let (size, mut renderer) = (UVec2::new(160, 90), renderer_of(lab("scatter.moving=true scatter.layout=shell")));
    renderer.set_time(7.0);
    let expected = picture_with(&mut renderer, size, "culling=none");
    assert_not_blank(&expected);
    for structure in ["octree", "flat", "bvh", "quadtree", "grid", "kdtree"] {
        assert_same(structure, &expected, &picture_with(&mut renderer, size, &format!("culling={structure}")));
    }
}
