//! The `[environment]` table. When an edit has the text read again, a map is decoded only if another is named.

use super::assets::Assets;
use super::table::Table;
use crate::import::error::Fault;
use crate::import::loader::Loader;
use crate::scene::{Environment, Panorama};
use glam::Vec3;
use std::path::PathBuf;

/// What a reading leaves for the next.
#[derive(Clone, Debug, Default)]
pub struct EnvironmentReader {
    /// What the scene had before the first reading. None until then.
    of_base: Option<Environment>,
    /// Where the scene's map is from, and by how many degrees it has been turned.
    shown: (MapSource, f32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum MapSource {
    #[default]
    Base,
    None,
    Sky,
    Studio,
    Atmosphere,
    File(PathBuf),
}

impl MapSource {
    fn of(table: Table, assets: &mut Assets) -> Result<Self, Fault> {
        let Some(name) = table.get::<&str>("map")? else { return Ok(Self::None) };
        Ok(match name.to_lowercase().as_str() {
            "base" => Self::Base,
            "sky" => Self::Sky,
            "atmosphere" => Self::Atmosphere,
            "studio" => Self::Studio,
            _ => Self::File(assets.resolve(name)),
        })
    }
}

impl EnvironmentReader {
    /// Without a table, the environment is the base's.
    pub fn read(&mut self, table: Option<Table>, assets: &mut Assets, loader: &mut Loader) -> Result<(), Fault> {
        let base = self.of_base.get_or_insert_with(|| loader.scene.environment.clone());
        let mut environment = Environment { map: None, ..*base };
        let mut source = MapSource::Base;
        let mut degrees = 0.0;
        if let Some(table) = table {
            table.allow_only(&["color", "map", "intensity", "rotation", "background"])?;
            source = MapSource::of(table, assets)?;
            if source != MapSource::Base {
                // `color` is the alternative to a map, so beside one it is ignored.
                let color = table.get_or("color", Vec3::ONE)?;
                environment = Environment::uniform(if source == MapSource::None { color } else { Vec3::ONE });
            }
            environment.follows_sun |= source == MapSource::Atmosphere;
            environment.intensity = table.get_or("intensity", environment.intensity)?;
            environment.background = table.get_or("background", environment.background)?;
            degrees = table.get_or("rotation", 0.0)?;
            if environment.follows_sun && degrees != 0.0 {
                return Err(table.fault_at("rotation", "this sky follows its sun, so turn that light instead"));
            }
            table.check(environment.check())?;
        }

        let (shown_source, shown_degrees) = &self.shown;
        let (mut map, turned_degrees) = match &source {
            same if same == shown_source => (loader.scene.environment.map.take(), *shown_degrees),
            MapSource::Base => (base.map.clone(), 0.0),
            other => (load_map(other, table, assets, loader)?, 0.0),
        };
        if let Some(map) = &mut map {
            map.turn(turned_degrees, degrees);
        }
        loader.scene.environment = Environment { map, ..environment };
        let shown = (source, degrees);
        loader.scene.map_revision += u64::from(shown != self.shown);
        self.shown = shown;
        Ok(())
    }
}

fn load_map(
    source: &MapSource,
    table: Option<Table>,
    assets: &Assets,
    loader: &mut Loader,
) -> Result<Option<Panorama>, Fault> {
    Ok(match (source, table) {
        (MapSource::Sky, _) => Environment::sky().map,
        (MapSource::Studio, _) => Environment::studio().map,
        (MapSource::File(path), Some(table)) => Some(assets.panorama(table, path, loader)?),
        _ => None,
    })
}
