//! What the shaders are told of the terrain.

use crate::render::interface::records::{Ground, GroundLayer, GroundPaint, TerrainPlace};
use crate::scene::{Material, Terrain};
use glam::Vec2;

pub fn terrain_place(terrain: &Terrain) -> TerrainPlace {
    let field = terrain.field();
    TerrainPlace { corner: field.corner, scale: field.scale, ..TerrainPlace::default() }
}

pub fn ground_record(terrain: &Terrain) -> Ground {
    let mut ground = Ground {
        place: terrain_place(terrain),
        paint: paint_of(&terrain.material),
        layer_count: terrain.layers.len() as u32,
        mottle: terrain.mottle,
        ..Ground::default()
    };
    for (record, layer) in ground.layers.iter_mut().zip(&terrain.layers) {
        let [lowest, highest] = layer.heights.map(|height| terrain.position.y + height);
        // No ground lies beyond 0 or 90 degrees, so a layer has no border there for the mottle to fray.
        let [gentlest, steepest] = layer.slopes_degrees;
        let gentlest = if gentlest > 0.0 { gentlest.to_radians() } else { -1e9 };
        let steepest = if steepest < 90.0 { steepest.to_radians() } else { 1e9 };
        *record = GroundLayer {
            paint: paint_of(&layer.material),
            lows: Vec2::new(lowest, gentlest),
            highs: Vec2::new(highest, steepest),
            blends: Vec2::new(layer.height_blend, layer.slope_blend_degrees.to_radians()),
            ..GroundLayer::default()
        };
    }
    ground
}

fn paint_of(material: &Material) -> GroundPaint {
    let Material { base_color, metallic, emissive, roughness, .. } = *material;
    GroundPaint { base_color: base_color.truncate(), metallic, emissive, roughness }
}
