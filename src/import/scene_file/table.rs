//! Typed reading of TOML tables, with errors that name the line.
//!
//! Tables are read key by key, and not through serde's derives. The keys that an override may have depend on its other
//! keys, and the messages need what a derived reader is never given: the key's name and line, the value as it was
//! written, and the known keys to suggest one from.

use crate::import::error::Fault;
use crate::import::text::line_at;
use crate::scene::Value;
use crate::scene::check::Check;
use crate::scene::settings::nearest_word;
use glam::{DVec3, Vec2, Vec3, Vec4};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// The whole file.
    text: &'a str,
    /// Where in `text` the parsed section begins. The spans of keys and values count from there.
    section_start: usize,
    /// What messages call the table.
    name: &'a str,
    /// Where in the section the table begins.
    offset: usize,
    entries: &'a DeTable<'a>,
}

/// A type that a value in the file can be read as.
pub trait FromToml<'a>: Sized {
    /// Completes the message "`key` must be ...".
    const EXPECTED: &'static str;
    fn from_toml(value: &'a DeValue<'a>) -> Option<Self>;
}

impl<'a> Table<'a> {
    pub fn root(text: &'a str, section_start: usize, entries: &'a DeTable<'a>) -> Self {
        Self { text, section_start, name: "the scene", offset: 0, entries }
    }

    /// Refuses any other key.
    pub fn allow_only(&self, known: &[&str]) -> Result<(), Fault> {
        let Some(key) = self.keys().find(|key| !known.contains(key)) else { return Ok(()) };
        let nearest = nearest_word(key, known.iter().copied());
        Err(self.fault_at(key, format!("unknown key `{key}` in {}; the nearest known one is `{nearest}`", self.name)))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entries.keys().map(|key| key.get_ref().as_ref())
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    pub fn is_false(&self, key: &str) -> bool {
        self.entries.get(key).is_some_and(|value| value.get_ref().as_bool() == Some(false))
    }

    pub fn get<T: FromToml<'a>>(&self, key: &str) -> Result<Option<T>, Fault> {
        let Some(value) = self.entries.get(key) else { return Ok(None) };
        if let Some(read) = T::from_toml(value.get_ref()) {
            return Ok(Some(read));
        }
        let written: String =
            self.text[self.section_start..].get(value.span()).unwrap_or_default().chars().take(60).collect();
        Err(self.fault_at(key, format!("`{key}` must be {}, not `{written}`", T::EXPECTED)))
    }

    pub fn get_or<T: FromToml<'a>>(&self, key: &str, default: T) -> Result<T, Fault> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    pub fn require<T: FromToml<'a>>(&self, key: &str) -> Result<T, Fault> {
        self.get(key)?.ok_or_else(|| self.fault(format!("{} needs `{key}`: {}", self.name, T::EXPECTED)))
    }

    /// Reads one of a few words, in any letter case.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, Fault> {
        let Some(word) = self.get::<&str>(key)? else { return Ok(None) };
        if let Some(&(_, choice)) = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(word.trim())) {
            return Ok(Some(choice));
        }
        let known: Vec<_> = choices.iter().map(|(known, _)| *known).collect();
        Err(self.fault_at(key, format!("`{key}` cannot be `{word}`; it must be one of {}", known.join(", "))))
    }

    /// The table under `key`. Any other kind of value there gives None.
    pub fn table_if_any(&self, key: &'a str) -> Option<Self> {
        self.nested(key, self.entries.get(key)?)
    }

    /// The table under `key`. Any other kind of value there is a fault.
    pub fn table(&self, key: &'a str) -> Result<Option<Self>, Fault> {
        let table = self.table_if_any(key);
        if table.is_none() && self.has(key) {
            let problem = format!("`{key}` must be a single table, such as [{key}] or {key} = {{ ... }}");
            return Err(self.fault_at(key, problem));
        }
        Ok(table)
    }

    /// The list of tables under `key`, which is empty if the key is absent.
    pub fn tables(&self, key: &'a str) -> Result<Vec<Self>, Fault> {
        let Some(value) = self.entries.get(key) else { return Ok(Vec::new()) };
        let not_a_list = || self.fault_at(key, format!("`{key}` is a list; begin each with [[{key}]]"));
        let items = value.get_ref().as_array().ok_or_else(not_a_list)?;
        items.iter().map(|item| self.nested(key, item).ok_or_else(not_a_list)).collect()
    }

    /// Turns a failed check of the table's item into a fault at the table's first line.
    pub fn check(&self, check: Check) -> Result<(), Fault> {
        check.map_err(|problem| self.fault(format!("{}: {problem}", self.name)))
    }

    /// A fault at the table's first line.
    pub fn fault(&self, problem: impl ToString) -> Fault {
        Fault::on_line(line_at(self.text.as_bytes(), self.section_start + self.offset), problem)
    }

    /// A fault at the line of `key`.
    pub fn fault_at(&self, key: &str, problem: impl ToString) -> Fault {
        let offset = self.entries.get_key_value(key).map_or(self.offset, |(key, _)| key.span().start);
        Self { offset, ..*self }.fault(problem)
    }

    fn nested(&self, name: &'a str, value: &'a Spanned<DeValue<'a>>) -> Option<Self> {
        Some(Self { name, offset: value.span().start, entries: value.get_ref().as_table()?, ..*self })
    }
}

fn number(value: &DeValue) -> Option<f64> {
    match value {
        DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64),
        DeValue::Float(decimal) => decimal.as_str().parse().ok(),
        _ => None,
    }
}

fn floats<const N: usize>(value: &DeValue) -> Option<[f32; N]> {
    let items = value.as_array().filter(|items| items.len() == N)?;
    let mut floats = [0.0; N];
    for (float, item) in floats.iter_mut().zip(items.iter()) {
        *float = f32::from_toml(item.get_ref())?;
    }
    Some(floats)
}

impl FromToml<'_> for f32 {
    const EXPECTED: &'static str = "a finite number";
    fn from_toml(value: &DeValue) -> Option<Self> {
        number(value).map(|number| number as f32).filter(|number| number.is_finite())
    }
}

impl FromToml<'_> for u32 {
    const EXPECTED: &'static str = "a whole number, from 0";
    fn from_toml(value: &DeValue) -> Option<Self> {
        let number = number(value)?;
        let whole = number as u32;
        if f64::from(whole) == number { Some(whole) } else { None }
    }
}

impl FromToml<'_> for bool {
    const EXPECTED: &'static str = "true or false";
    fn from_toml(value: &DeValue) -> Option<Self> {
        value.as_bool()
    }
}

impl<'a> FromToml<'a> for &'a str {
    const EXPECTED: &'static str = "text in quotes";
    fn from_toml(value: &'a DeValue<'a>) -> Option<Self> {
        value.as_str()
    }
}

impl FromToml<'_> for Vec2 {
    const EXPECTED: &'static str = "two finite numbers, such as [2, 0.5]";
    fn from_toml(value: &DeValue) -> Option<Self> {
        floats(value).map(Vec2::from).or_else(|| f32::from_toml(value).map(Vec2::splat))
    }
}

impl FromToml<'_> for Vec3 {
    const EXPECTED: &'static str = "three finite numbers, such as [0, 1.5, 0]";
    fn from_toml(value: &DeValue) -> Option<Self> {
        floats(value).map(Vec3::from)
    }
}

/// For positions, which may be in survey coordinates.
impl FromToml<'_> for DVec3 {
    const EXPECTED: &'static str = Vec3::EXPECTED;
    fn from_toml(value: &DeValue) -> Option<Self> {
        let [x, y, z] = &value.as_array()?[..] else { return None };
        let position = Self::new(number(x.get_ref())?, number(y.get_ref())?, number(z.get_ref())?);
        position.as_vec3().is_finite().then_some(position)
    }
}

impl FromToml<'_> for Vec4 {
    const EXPECTED: &'static str = "three or four finite numbers, such as [1, 0, 0, 0.5]";
    fn from_toml(value: &DeValue) -> Option<Self> {
        floats(value).map(Vec4::from).or_else(|| Some(Vec3::from_toml(value)?.extend(1.0)))
    }
}

/// One of the entries of a list, such as a model's variants.
pub struct NameOrNumber(pub String);

impl FromToml<'_> for NameOrNumber {
    const EXPECTED: &'static str = "a name in quotes, or a whole number from 0";
    fn from_toml(value: &DeValue) -> Option<Self> {
        match value.as_str() {
            Some(name) => Some(Self(name.into())),
            None => u32::from_toml(value).map(|number| Self(number.to_string())),
        }
    }
}

/// The two ends of a range.
pub struct Interval(pub [f32; 2]);

impl FromToml<'_> for Interval {
    const EXPECTED: &'static str = "two finite numbers, the lesser first, such as [0, 60]";
    fn from_toml(value: &DeValue) -> Option<Self> {
        floats(value).filter(|[low, high]| low <= high).map(Self)
    }
}

/// One number for all three axes, or one for each.
pub struct Extent(pub DVec3);

impl FromToml<'_> for Extent {
    const EXPECTED: &'static str = "one or three finite numbers, such as [1, 2, 1]";
    fn from_toml(value: &DeValue) -> Option<Self> {
        let for_all_axes = || number(value).filter(|&side| (side as f32).is_finite()).map(DVec3::splat);
        DVec3::from_toml(value).or_else(for_all_axes).map(Self)
    }
}

impl FromToml<'_> for Value {
    const EXPECTED: &'static str = "true, false, a number, a word or a list of numbers";
    fn from_toml(value: &DeValue) -> Option<Self> {
        match value {
            DeValue::Boolean(switch) => Some(Self::Switch(*switch)),
            DeValue::String(text) => Some(Self::parse(text)),
            DeValue::Array(items) => {
                items.iter().map(|item| number(item.get_ref())).collect::<Option<_>>().map(Self::List)
            }
            _ => number(value).map(Self::Number),
        }
    }
}
