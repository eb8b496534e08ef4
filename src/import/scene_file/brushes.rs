//! The `[[brush]]` tables.

use super::table::Table;
use super::{Reader, items};
use crate::import::Fault;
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
const OPERATIONS: [(&str, Operation); 3] =
    [("add", Operation::Union), ("carve", Operation::Difference), ("intersect", Operation::Intersection)];

impl Reader<'_> {
    pub(super) fn brushes(&mut self, tables: &[Table]) -> Result<(), Fault> {
        let (of_base, own) = (
            self.loaded.scene.brushes.len(),
            tables.iter().map(|&table| self.brush(table)).collect::<Result<Vec<_>, _>>()?,
        );
        if own.is_empty() {
            return Ok(());
        }
        self.loaded.scene.brushes.extend(own);
        let brushes = &self.loaded.scene.brushes[of_base..];
        let fault = |index: usize, problem: &str| {
            let name = &brushes[index].name;
            let name = if name.is_empty() { String::new() } else { format!(" ({name:?})") };
            tables[index].fault(format!("brush {index}{name}: {problem}"))
        };
        self.loaded.scene.check_brushes().map_err(|error| match error {
            SceneError::Item { index, problem, .. } => fault(index.saturating_sub(of_base), problem),
            _ => tables[tables.len() - 1].fault(error),
        })?;
        if of_base == 0 && brushes[0].operation != Operation::Union {
            let warning = fault(0, "there is nothing yet for it to cut; a level starts empty, so add a block first");
            self.warn(warning);
        }
        Ok(())
    }

    fn brush(&mut self, table: Table) -> Result<Brush, Fault> {
        table.allow_only(&KEYS)?;
        let sides: f32 = table.get_or("sides", 16.0)?;
        let cylinder = BrushShape::Cylinder { sides: sides as u16 };
        let shapes = [("box", BrushShape::Box), ("wedge", BrushShape::Wedge), ("cylinder", cylinder)];
        let shape = table.choice("shape", &shapes)?.unwrap_or(BrushShape::Box);
        if sides.fract() != 0.0 || table.has("sides") && shape != cylinder {
            return Err(table.fault_at("sides", "`sides` is a whole number, and only for `shape = \"cylinder\"`"));
        }
        let operation = table.choice("operation", &OPERATIONS)?.unwrap_or(Operation::Union);
        let has_surface =
            operation == Operation::Union || ["material", "texture", "normal_map"].iter().any(|key| table.has(key));
        Ok(Brush {
            name: table.get_or("name", "")?.into(),
            operation,
            material: has_surface.then(|| self.brush_material(table)).transpose()?,
            texture_metres: table.get_or("texture_size", 1.0)?,
            ..Brush::carved(shape, items::placed_box(table, "size")?)
        })
    }

    fn brush_material(&mut self, table: Table) -> Result<MaterialId, Fault> {
        let mut material = table.table("material")?.map(items::material).transpose()?.unwrap_or_default();
        material.textures.base_color = self.image(table, "texture")?.map(Texture::from);
        material.textures.normal = self.image(table, "normal_map")?.map(Texture::from);
        Ok(self.material(material, None))
    }
}
