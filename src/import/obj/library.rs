//! MTL files: Phong factors, the common PBR additions, and the names of maps.

use super::statements::{self, Statement};
use crate::import::{Fault, limits};
use crate::scene::{UvTransform, Wrap};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    Color,
    Opacity,
    Emission,
    Specular,
    Roughness,
    Metallic,
    Normal,
    /// Heights by the format, but normals from many exporters.
    Bump,
}

#[derive(Clone, Debug)]
pub struct Map {
    pub name: String,
    pub transform: UvTransform,
    pub wrap: Wrap,
    pub bump_scale: f32,
    pub place: String,
}

/// What a library says of one material.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    factors: HashMap<&'static str, Vec3>,
    pub maps: std::collections::BTreeMap<Slot, Map>,
    /// Blender has its own rule for turning roughness into `Ns`.
    pub is_from_blender: bool,
    /// The library's folder, from the model's, with its last slash.
    pub folder: String,
}

impl Entry {
    /// By its keyword, in lower case. A single number stands for all three.
    pub fn color(&self, keyword: &str) -> Option<Vec3> {
        self.factors.get(keyword).copied()
    }

    pub fn number(&self, keyword: &str) -> Option<f32> {
        self.color(keyword).map(|color| color.x)
    }
}

const FACTORS: [&str; 14] = ["kd", "ks", "ke", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps", "pc", "pcr", "aniso"];

/// Adds a library's materials. `name` is the library's, as the model gives it. A factor that is no number is skipped.
pub fn parse(
    bytes: &[u8],
    name: &str,
    entries: &mut HashMap<String, Entry>,
    warnings: &mut Vec<Fault>,
) -> Result<(), Fault> {
    let text = statements::decode(bytes);
    let folder = name.rfind(['/', '\\']).map_or("", |slash| &name[..=slash]);
    let blank = Entry {
        is_from_blender: text.lines().take(2).any(|line| line.contains("Blender")),
        folder: folder.into(),
        ..Entry::default()
    };
    let mut current = String::new();
    statements::for_each(&text, |statement| {
        let place = || format!("{name}, {}", statement.place());
        if statement.keyword == "newmtl" {
            current = statement.rest.into();
            entries.insert(current.clone(), blank.clone());
            return limits::check(entries.len() as u64, "materials", limits::OBJ_MATERIALS)
                .map_err(|problem| Fault::new(place(), problem));
        }
        if let Some(keyword) = FACTORS.into_iter().find(|&keyword| keyword == statement.keyword) {
            match (factor(&statement), entries.get_mut(&current)) {
                (Ok(value), Some(entry)) => _ = entry.factors.insert(keyword, value),
                (Err(fault), _) if warnings.len() <= limits::WARNINGS_PER_MODEL => {
                    warnings.push(Fault::new(place(), format!("{}; the line is ignored", fault.problem)));
                }
                _ => {}
            }
        } else if let Some(slot) = slot_of(statement.keyword)
            && let Some(entry) = entries.get_mut(&current)
        {
            entry.maps.extend(map(statement.rest, place()).map(|map| (slot, map)));
        }
        Ok(())
    })
}

fn factor(statement: &Statement) -> Result<Vec3, Fault> {
    let rest = statement.rest.trim_start_matches("-halo");
    let (numbers, count) = Statement { rest, ..*statement }.numbers::<3>(1)?;
    Ok(if count == 3 { numbers.into() } else { Vec3::splat(numbers[0]) })
}

fn slot_of(keyword: &str) -> Option<Slot> {
    Some(match keyword {
        "map_kd" => Slot::Color,
        "map_d" | "map_opacity" => Slot::Opacity,
        "map_ke" | "map_emissive" => Slot::Emission,
        "map_ks" => Slot::Specular,
        "map_pr" => Slot::Roughness,
        "map_pm" => Slot::Metallic,
        "norm" | "map_norm" | "map_kn" => Slot::Normal,
        "bump" | "map_bump" => Slot::Bump,
        _ => return None,
    })
}

/// Options, and then a name that may hold spaces. Maya puts `-bm` after the name.
fn map(text: &str, place: String) -> Option<Map> {
    let mut map =
        Map { name: String::new(), transform: UvTransform::default(), wrap: Wrap::Repeat, bump_scale: 1.0, place };
    let (mut scale, mut offset, mut rest) = (Vec2::ONE, Vec2::ZERO, text);
    let next_word = |text: &str| text.find([' ', '\t']).unwrap_or(text.len());
    let is_option = |word: &str| {
        [
            "-s",
            "-o",
            "-t",
            "-mm",
            "-bm",
            "-clamp",
            "-blendu",
            "-blendv",
            "-boost",
            "-cc",
            "-imfchan",
            "-texres",
            "-type",
            "-colorspace",
        ]
        .contains(&word)
    };
    let mut name_span: Option<(usize, usize)> = None;
    while !rest.is_empty() {
        let (word, start) = (&rest[..next_word(rest)], text.len() - rest.len());
        rest = rest[word.len()..].trim_ascii_start();
        if !is_option(word) {
            name_span = Some((name_span.map_or(start, |(first, _)| first), start + word.len()));
            continue;
        }
        let mut values = [None; 3];
        for (i, value) in
            values.iter_mut().enumerate().take(if matches!(word, "-s" | "-o" | "-t" | "-mm") { 3 } else { 1 })
        {
            let argument = &rest[..next_word(rest)];
            *value = argument.parse().ok().filter(|number: &f32| number.is_finite());
            if value.is_none() && i > 0 {
                break;
            }
            map.wrap = if (word, argument) == ("-clamp", "on") { Wrap::Clamp } else { map.wrap };
            rest = rest[argument.len()..].trim_ascii_start();
        }
        let pair = |default: f32| Vec2::new(values[0].unwrap_or(default), values[1].unwrap_or(default));
        match word {
            "-s" => scale = pair(1.0),
            "-o" => offset = pair(0.0),
            "-bm" => map.bump_scale = pair(1.0).x,
            _ => {}
        }
    }
    // The options count v upward, and meshes downward.
    (map.transform.scale, map.transform.offset) = (scale, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
    let (start, end) = name_span?;
    Some(Map { name: text[start..end].trim_matches('"').into(), ..map }).filter(|map| !matches!(&*map.name, "" | "."))
}
