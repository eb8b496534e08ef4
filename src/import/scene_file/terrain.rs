//! The `[terrain]` table.

use super::assets::Assets;
use super::items;
use super::table::{Interval, Table};
use crate::geometry::Aabb;
use crate::import::error::Fault;
use crate::import::loader::Loader;
use crate::scene::{Terrain, TerrainLayer};
use glam::{DVec3, Vec2, Vec3};

/// The file's terrain. Its keys change the base's, if that has one, and `terrain = false` drops that.
pub fn read(
    root: Table,
    of_base: Option<&Terrain>,
    assets: &mut Assets,
    loader: &mut Loader,
) -> Result<Option<Terrain>, Fault> {
    if root.is_false("terrain") {
        return Ok(None);
    }
    let Some(table) = root.table("terrain")? else { return Ok(of_base.cloned()) };
    table.allow_only(&["heightmap", "size", "height", "position", "material", "mottle", "layer"])?;
    let mut terrain = match of_base {
        Some(base) => Terrain {
            size: table.get_or("size", base.size)?,
            heights: table.get_or("height", Interval(base.heights))?.0,
            map: if table.has("heightmap") { assets.height_map(table, loader)? } else { base.map.clone() },
            ..base.clone()
        },
        None => {
            // These come first, so that a slip in them is found before a large map has been read.
            let size = table.require("size")?;
            let Interval(heights) = table.require("height")?;
            Terrain::new(assets.height_map(table, loader)?, size, heights)
        }
    };
    terrain.position = (table.get_or("position", terrain.position.as_dvec3())? - loader.scene.origin).as_vec3();
    terrain.mottle = table.get_or("mottle", terrain.mottle)?;
    if let Some(material) = table.table("material")? {
        terrain.material = items::material_over(material, terrain.material)?;
    }
    if table.has("layer") {
        terrain.layers = table.tables("layer")?.into_iter().map(layer).collect::<Result<_, _>>()?;
    }
    table.check(terrain.check())?;
    Ok(Some(terrain))
}

/// Where the file puts its terrain, in its own coordinates and without the heights. The map is not read.
pub fn footprint(root: Table) -> Result<Option<Aabb>, Fault> {
    if root.is_false("terrain") {
        return Ok(None);
    }
    let Some(table) = root.table("terrain")? else { return Ok(None) };
    let position = table.get_or("position", DVec3::ZERO)?.as_vec3();
    let size = table.get_or("size", Vec2::ZERO)?;
    Ok(Some(Aabb::around(position, 0.5 * Vec3::new(size.x, 0.0, size.y))))
}

fn layer(table: Table) -> Result<TerrainLayer, Fault> {
    table.allow_only(&["material", "height", "slope", "height_blend", "slope_blend"])?;
    let usual = TerrainLayer::new(items::material_of(table)?.unwrap_or_default());
    let layer = TerrainLayer {
        heights: table.get_or("height", Interval(usual.heights))?.0,
        slopes_degrees: table.get_or("slope", Interval(usual.slopes_degrees))?.0,
        height_blend: table.get_or("height_blend", usual.height_blend)?,
        slope_blend_degrees: table.get_or("slope_blend", usual.slope_blend_degrees)?,
        ..usual
    };
    table.check(layer.check())?;
    Ok(layer)
}
