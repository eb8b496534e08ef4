//! Times Bevy's CPU cluster assignment alone, on Froxel's grid.

use crate::export::{Export, number, numbers};
use bevy::camera::{CameraProjection, RenderTargetInfo};
use bevy::ecs::entity::EntityHashMap;
use bevy::light::cluster::{
    ClusterConfig, ClusterFarZMode, ClusterZConfig, ClusterableObjects, Clusters, GlobalClusterSettings,
};
use bevy::light::{ClusteredDecal, LightPlugin};
use bevy::prelude::*;
use serde_json::{Value, json};

const GRID: UVec3 = uvec3(16, 8, 24);

pub fn measure(export: &Export, count: usize) -> Value {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), LightPlugin)).insert_resource(GlobalClusterSettings {
        gpu_clustering: None,
        supports_storage_buffers: true,
        clustered_decals_are_usable: true,
        max_uniform_buffer_clusterable_objects: 1 << 30,
        view_cluster_bindings_max_indices: 1 << 30,
    });
    let world = app.world_mut();
    let (view, lights) = (spawn_view(export, world), export.spawn_lights(world));
    for (kind, item) in
        ["decals", "probes"].into_iter().flat_map(|kind| export.list(kind).iter().map(move |item| (kind, item)))
    {
        // Bevy takes the length of the scale as the radius, so half the size gives it the tightest ball.
        let place = Transform::from_translation(numbers(&item["center"]).into())
            .with_scale(0.5 * Vec3::from(numbers(&item["size"])));
        let mut entity = world.spawn((place, GlobalTransform::from(place)));
        if kind == "decals" {
            entity.insert(ClusteredDecal::default());
        } else {
            entity.insert((LightProbe::default(), EnvironmentMapLight::default()));
        }
    }
    world
        .query::<&mut ViewVisibility>()
        .iter_mut(world)
        .for_each(|mut visibility| *visibility = ViewVisibility::VISIBLE);

    let median_ms = world.schedule_scope(PostUpdate, |world, schedule| {
        let systems = &mut schedule.graph_mut().systems;
        let is_wanted = |name: &str| name.contains("assign_objects_to_clusters");
        let key =
            systems.iter().find_map(|(key, system, _)| is_wanted(&system.name().to_string()).then_some(key)).unwrap();
        let assign = systems.get_mut(key).unwrap();
        assign.initialize(world);
        crate::median_ms(count, || assign.run((), world).unwrap())
    });

    let numbers: EntityHashMap<_> = lights.into_iter().zip(0u32..).collect();
    let ClusterableObjects::Cpu(clusters) = &world.get::<Clusters>(view).unwrap().clusterable_objects else {
        panic!("no CPU lists")
    };
    // Bevy counts slices first, and Froxel last.
    let (tiles, slices) = ((GRID.x * GRID.y) as usize, GRID.z as usize);
    let list = |index: usize| {
        clusters[index % tiles * slices + index / tiles]
            .iter()
            .filter_map(|entity| numbers.get(entity))
            .collect::<Vec<_>>()
    };
    json!({ "median_ms": median_ms, "lights": (0..tiles * slices).map(list).collect::<Vec<_>>() })
}

fn spawn_view(export: &Export, world: &mut World) -> Entity {
    let ((lens, place), mut camera) = (export.camera(), Camera::default());
    camera.computed.target_info = Some(RenderTargetInfo { physical_size: export.size(), ..default() });
    camera.computed.clip_from_view = lens.get_clip_from_view();
    let place = GlobalTransform::from(place);
    world.spawn((camera, place, lens.compute_frustum(&place), froxels_grid(export), Clusters::default())).id()
}

pub fn froxels_grid(export: &Export) -> ClusterConfig {
    let z_config = ClusterZConfig {
        first_slice_depth: number(&export.json["first_slice"]),
        far_z_mode: ClusterFarZMode::Constant(export.camera().0.far),
    };
    ClusterConfig::XYZ { dimensions: GRID, z_config, dynamic_resizing: false }
}
