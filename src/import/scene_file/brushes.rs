//! The `[[brush]]` tables, which build a level.

use super::address::Address;
use super::assets::Assets;
use super::items;
use super::origins::Origins;
use super::table::Table;
use crate::import::error::Fault;
use crate::import::loader::Loader;
use crate::scene::{Brush, BrushShape, MaterialId, SceneError, Texture};
use crate::spatial::bsp::Operation;

const KEYS: [&str; 11] = [
    "name",
    "shape",
    "sides",
    "operation",
    "position",
    "rotation",
    "size",
    "material",
    "texture",
    "normal_map",
    "texture_size",
];
const OVERRIDE_KEYS: [&str; 8] = ["brush", "label", "remove", "operation", "position", "rotation", "size", "material"];
const SURFACE_KEYS: [&str; 3] = ["material", "texture", "normal_map"];
const OPERATIONS: [(&str, Operation); 3] =
    [("add", Operation::Union), ("carve", Operation::Difference), ("intersect", Operation::Intersection)];

/// Changes the base's brushes as those of the file's `overrides` say that name one, and adds the file's own after them.
pub fn read(
    tables: &[Table],
    overrides: &[Table],
    origins: &mut Origins,
    assets: &mut Assets,
    loader: &mut Loader,
) -> Result<(), Fault> {
    override_base(overrides, origins, assets, loader)?;
    let Some(last_table) = tables.last() else { return Ok(()) };
    let base_count = loader.scene.brushes.len();
    for (index, &table) in (0..).zip(tables) {
        let brush = brush(table, assets, loader)?;
        loader.scene.brushes.push(brush);
        origins.brushes.push(Address::Brush { index });
    }

    let own_brushes = &loader.scene.brushes[base_count..];
    let fault = |index: usize, problem: &str| {
        let name = &own_brushes[index].name;
        let label = if name.is_empty() { String::new() } else { format!(" ({name:?})") };
        tables[index].fault(format!("brush {index}{label}: {problem}"))
    };
    loader.scene.check_brushes().map_err(|error| match error {
        // How thin a brush may be depends on how far the level reaches, so a new brush can spoil one of the base's.
        SceneError::Item { index, problem, .. } if index < base_count => {
            tables[0].fault(format!("with this file's brushes, brush {index} of the base fails: {problem}"))
        }
        SceneError::Item { index, problem, .. } => fault(index - base_count, problem),
        _ => last_table.fault(error),
    })?;
    if base_count == 0 && own_brushes[0].operation != Operation::Union {
        let warning = fault(0, "there is nothing yet for it to cut; a level starts empty, so add a block first");
        loader.warn(assets.scene_file(), warning);
    }
    Ok(())
}

fn override_base(
    overrides: &[Table],
    origins: &mut Origins,
    assets: &mut Assets,
    loader: &mut Loader,
) -> Result<(), Fault> {
    let mut brushes: Vec<Option<Brush>> = std::mem::take(&mut loader.scene.brushes).into_iter().map(Some).collect();
    let mut last_table = None;
    for (index, &table) in (0..).zip(overrides) {
        let Some(number) = table.get::<u32>("brush")? else { continue };
        table.allow_only(&OVERRIDE_KEYS)?;
        origins.note_override(Address::BaseBrush { number }, table, index)?;
        let Some(slot @ Some(_)) = brushes.get_mut(number as usize) else {
            assets.warn(
                table.fault(format!("there is no brush {number} to override; this override does nothing")),
                loader,
            );
            continue;
        };
        let changed = slot.take().map(|start| brush_over(table, start, assets, loader)).transpose()?;
        *slot = if table.get_or("remove", false)? { None } else { changed };
        last_table = Some(table);
    }
    for (number, brush) in (0..).zip(brushes) {
        origins.brushes.extend(brush.is_some().then_some(Address::BaseBrush { number }));
        loader.scene.brushes.extend(brush);
    }
    last_table.map_or(Ok(()), |table| loader.scene.check_brushes().map_err(|error| table.fault(error)))
}

fn brush_over(table: Table, start: Brush, assets: &mut Assets, loader: &mut Loader) -> Result<Brush, Fault> {
    let scene = &mut loader.scene;
    let operation = table.choice("operation", &OPERATIONS)?.unwrap_or(start.operation);
    let old_material = start.material.map(|material| scene.materials()[material.index()]).unwrap_or_default();
    let material = match table.table("material")? {
        Some(changes) => Some(assets.material(items::material_over(changes, old_material)?, start.material, scene)),
        None if operation == Operation::Union && start.material.is_none() => {
            Some(assets.material(old_material, None, scene))
        }
        None => start.material,
    };
    Ok(Brush { operation, material, volume: items::box_over(table, "size", start.volume, scene.origin)?, ..start })
}

fn brush(table: Table, assets: &mut Assets, loader: &mut Loader) -> Result<Brush, Fault> {
    table.allow_only(&KEYS)?;
    let origin = loader.scene.origin;
    let shape = shape(table)?;
    let operation = table.choice("operation", &OPERATIONS)?.unwrap_or(Operation::Union);
    // A cut with no surface of its own shows the material that it cuts through.
    let has_surface = operation == Operation::Union || SURFACE_KEYS.iter().any(|key| table.has(key));
    Ok(Brush {
        name: table.get_or("name", "")?.into(),
        shape,
        operation,
        material: if has_surface { Some(material(table, assets, loader)?) } else { None },
        texture_metres: table.get_or("texture_size", 1.0)?,
        volume: items::box_over(table, "size", items::unit_box(origin), origin)?,
    })
}

fn shape(table: Table) -> Result<BrushShape, Fault> {
    let sides: f32 = table.get_or("sides", 16.0)?;
    let cylinder = BrushShape::Cylinder { sides: sides as u16 };
    let shapes = [("box", BrushShape::Box), ("wedge", BrushShape::Wedge), ("cylinder", cylinder)];
    let shape = table.choice("shape", &shapes)?.unwrap_or(BrushShape::Box);
    if sides.fract() != 0.0 || (table.has("sides") && shape != cylinder) {
        return Err(table.fault_at("sides", "`sides` is a whole number, and only for `shape = \"cylinder\"`"));
    }
    Ok(shape)
}

fn material(table: Table, assets: &mut Assets, loader: &mut Loader) -> Result<MaterialId, Fault> {
    let mut material = items::material_of(table)?.unwrap_or_default();
    material.textures.base_color = assets.texture(table, loader)?.map(Texture::from);
    material.textures.normal = assets.normal_map(table, loader)?.map(Texture::from);
    Ok(assets.material(material, None, &mut loader.scene))
}
