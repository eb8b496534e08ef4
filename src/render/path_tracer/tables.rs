//! What paths look up besides the ray scene: the trees of lamps and of decals, where each mesh lies, which textures each
//! material binds, and the sky's chances. shaders/lib/path/tables.wgsl shows the rows.

use super::item_tree::{Item, append_tree};
use super::sky_table::SkyTable;
use crate::geometry::{Aabb, Volume};
use crate::gpu::texture::{Texture, TextureSpec};
use crate::gpu::{Gpu, GpuError};
use crate::render::gpu_scene::Row;
use crate::render::interface::constants::PATH_TABLE_WIDTH;
use crate::render::interface::records::PathWave;
use crate::render::view::ViewInputs;
use crate::scene::{LightKind, MaterialId, MeshId, Scene};
use crate::visibility::LiveScene;
use glam::{UVec2, Vec3};
use std::collections::HashMap;

#[derive(Debug)]
pub struct Tables {
    pub texture: Texture,
    /// A record that says where each part starts, and nothing else yet.
    pub layout: PathWave,
    /// One material for each set of textures.
    pub texture_sets: Vec<MaterialId>,
    /// With the terrain's, which comes last.
    pub texture_set_count: usize,
}

impl Tables {
    pub fn new(gpu: &Gpu, view: &ViewInputs, sky: &SkyTable) -> Result<Self, GpuError> {
        let mut layout = PathWave { sky_cells: sky.cells, ..PathWave::default() };
        let mut rows = Vec::new();
        append_tree(&mut rows, &mut lamps_of(view.live));

        layout.decals_row = rows.len() as u32;
        append_tree(&mut rows, &mut decals_of(view.scene));

        layout.meshes_row = rows.len() as u32;
        let ranges = (0..view.scene.meshes().len() as u32).map(|mesh| view.gpu_scene.meshes.range(MeshId(mesh)));
        rows.extend(ranges.map(|range| [range.first_index, range.first_vertex, 0, 0]));

        layout.materials_row = rows.len() as u32;
        let texture_sets = append_materials(&mut rows, view.scene);
        // The terrain counts as one more material.
        rows.push([texture_sets.len() as u32, 0, 0, 0]);
        let texture_set_count = texture_sets.len() + usize::from(view.scene.terrain.is_some());

        layout.sky_row = rows.len() as u32;
        rows.extend(sky.chances.chunks(4).map(|four| std::array::from_fn(|index| four[index.min(four.len() - 1)])));

        let size = UVec2::new(PATH_TABLE_WIDTH, rows.len() as u32 / PATH_TABLE_WIDTH + 1);
        rows.resize(size.element_product() as usize, [0; 4]);
        let texture =
            TextureSpec::uploaded("path tracer's tables", size, wgpu::TextureFormat::Rgba32Uint).create(gpu)?;
        texture.upload(gpu, 0, 0, &rows);
        Ok(Self { texture, layout, texture_sets, texture_set_count })
    }
}

fn lamps_of(live: &LiveScene) -> Vec<Item> {
    let item = |number: u32| {
        let light = live.light(number);
        let extent = match light.kind {
            LightKind::Directional => return None,
            LightKind::Rect { size } => 0.5 * size.length(),
            _ => light.radius,
        };
        Some(Item {
            number,
            bounds: Aabb::around(light.position_at(live.seconds()), Vec3::splat(extent)),
            // Low enough that no sum of them overflows, nor its quotient by a short distance.
            candela: (light.intensity * light.color.element_sum()).min(1e18),
            range: light.range?,
            is_visible: light.has_body(),
        })
    };
    (0..live.scene().lights.len() as u32).filter_map(item).collect()
}

fn decals_of(scene: &Scene) -> Vec<Item> {
    let item = |(number, volume)| Item {
        number,
        bounds: Volume::Box(volume).bounds().padded_for_rounding(),
        candela: 0.0,
        range: 0.0,
        is_visible: false,
    };
    (0..).zip(scene.decals.iter().map(|decal| decal.volume)).map(item).collect()
}

/// Returns one material for each set of textures that some object shows.
fn append_materials(rows: &mut Vec<Row>, scene: &Scene) -> Vec<MaterialId> {
    let mut is_shown = vec![false; scene.materials().len()];
    for object in &scene.objects {
        is_shown[object.material.index()] = true;
    }
    let mut texture_sets = Vec::new();
    let mut numbers = HashMap::new();
    for (id, material) in (0..).map(MaterialId).zip(scene.materials()) {
        let mut number = 0;
        if is_shown[id.index()] {
            number = *numbers.entry((material.textures.bindings(), material.is_masked())).or_insert_with(|| {
                texture_sets.push(id);
                texture_sets.len() as u32 - 1
            });
        }
        rows.push([number, 0, 0, 0]);
    }
    texture_sets
}
