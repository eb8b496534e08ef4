//! A scene file's text, changed in place so that its comments and layout stay.

use crate::import::{Address, Source};
use crate::scene::origin::position_in_file;
use glam::{DVec3, Vec3};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

#[derive(Clone, Debug)]
pub struct Document {
    pub root: DocumentMut,
    has_crlf: bool,
}

/// One table of a list, such as the third `[[light]]` or an `[[object.override]]`.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// The `[[object]]` that the list belongs to, if not to the file itself.
    pub owner: Option<u32>,
    pub list: &'static str,
    pub index: u32,
}

/// Dotted keys and their new values. None removes a key.
pub type Changes = Vec<(&'static str, Option<Value>)>;

pub type Entries = Vec<(&'static str, Value)>;

pub fn number(number: f32) -> Value {
    match number.fract() == 0.0 && number.abs() < 1e9 {
        true => Value::from(number as i64),
        // By way of text, so that 0.1 does not come out as 0.10000000149.
        false => Value::from(number.to_string().parse().unwrap_or(f64::from(number))),
    }
}

pub fn numbers(numbers: impl IntoIterator<Item = f32>) -> Value {
    Value::Array(numbers.into_iter().map(number).collect())
}

pub fn vector(vector: Vec3) -> Value {
    numbers(vector.to_array())
}

/// A position that is already in the file's coordinates.
pub fn precise_vector(vector: DVec3) -> Value {
    let is_whole = |metres: f64| metres.fract() == 0.0 && metres.abs() < 1e9;
    let written = |metres: f64| if is_whole(metres) { Value::from(metres as i64) } else { Value::from(metres) };
    Value::Array(vector.to_array().into_iter().map(written).collect())
}

/// A position of the scene. `origin` is the point of the file that the scene is measured from.
pub fn position(position: Vec3, origin: DVec3) -> Value {
    precise_vector(position_in_file(position, origin))
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

impl Location {
    /// None for a part of a model that nothing overrides yet.
    pub fn of(address: Address, source: &Source) -> Option<Self> {
        match address {
            Address::Table { kind, index } => Some(Self { owner: None, list: kind.key(), index }),
            Address::Brush { index } => Some(Self { owner: None, list: "brush", index }),
            _ => Some(Self { owner: address.owner(), list: "override", index: source.override_of(address)? }),
        }
    }
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, toml_edit::TomlError> {
        Ok(Self { root: text.replace("\r\n", "\n").parse()?, has_crlf: text.contains("\r\n") })
    }

    pub fn text(&self) -> String {
        let text = self.root.to_string();
        if self.has_crlf { text.replace('\n', "\r\n") } else { text }
    }

    pub fn table(&mut self, location: Location) -> Option<&mut Item> {
        self.owner(location.owner)?.as_table_like_mut()?.get_mut(location.list)?.get_mut(location.index as usize)
    }

    /// Adds a table at the end of a list.
    pub fn append(&mut self, owner: Option<u32>, list: &'static str, table: Table) -> Option<Location> {
        Some(Location { owner, list, index: append(self.owner(owner)?, list, table)? })
    }

    pub fn remove(&mut self, location: Location) {
        self.owner(location.owner).into_iter().for_each(|owner| remove(owner, location.list, location.index as usize));
    }

    /// A copy that can be appended, without the original's comments or its place in the file.
    pub fn copy_of(&mut self, location: Location) -> Option<Table> {
        fn detach(table: &mut Table) {
            table.set_position(None);
            table.decor_mut().clear();
            for (_, item) in table.iter_mut() {
                item.as_table_mut().into_iter().for_each(detach);
                item.as_array_of_tables_mut().into_iter().flat_map(ArrayOfTables::iter_mut).for_each(detach);
            }
        }
        let mut table = self.table(location)?.clone().into_table().ok()?;
        detach(&mut table);
        Some(table)
    }

    fn owner(&mut self, owner: Option<u32>) -> Option<&mut Item> {
        match owner {
            None => Some(self.root.as_item_mut()),
            Some(index) => self.root.get_mut("object")?.get_mut(index as usize),
        }
    }
}

pub fn table_of(entries: Entries) -> Table {
    entries.into_iter().collect()
}

/// Follows a dotted key.
pub fn get<'a>(table: &'a Item, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(table, |item, part| item.get(part))?.as_value()
}

/// Sets or removes a dotted key. A comment after its value stays.
pub fn set(table: &mut Item, key: &str, value: Option<Value>) {
    let Some(table) = table.as_table_like_mut() else { return };
    match key.split_once('.') {
        Some((first, rest)) => {
            let nested = table.entry(first).or_insert(Item::Value(InlineTable::new().into()));
            set(nested, rest, value);
        }
        None => set_whole_key(table, key, value),
    }
}

pub fn set_whole_key(table: &mut dyn TableLike, key: &str, value: Option<Value>) {
    match (table.get_mut(key), value) {
        (Some(Item::Value(old)), Some(mut value)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (_, Some(value)) => {
            // In an inline table, the space before the closing brace belongs to the last value.
            let last = table.iter_mut().filter_map(|(_, item)| item.as_value_mut()).last();
            let ends_in_space =
                |last: &&mut Value| last.decor().suffix().and_then(|suffix| suffix.as_str()) == Some(" ");
            last.filter(ends_in_space).into_iter().for_each(|last| last.decor_mut().set_suffix(""));
            table.insert(key, Item::Value(value));
        }
        (_, None) => _ = table.remove(key),
    }
}

/// A list may be written as `[[name]]` tables or as an array of inline ones. Returns the new table's position.
pub fn append(owner: &mut Item, list: &str, table: Table) -> Option<u32> {
    let is_inline = owner.is_inline_table() || owner.as_table().is_some_and(Table::is_dotted);
    let empty = if is_inline { Item::Value(Array::new().into()) } else { Item::ArrayOfTables(ArrayOfTables::new()) };
    match owner.as_table_like_mut()?.entry(list).or_insert(empty) {
        Item::ArrayOfTables(tables) => {
            tables.push(table);
            Some(tables.len() as u32 - 1)
        }
        Item::Value(Value::Array(tables)) => {
            tables.push(table.into_inline_table());
            Some(tables.len() as u32 - 1)
        }
        _ => None,
    }
}

pub fn remove(owner: &mut Item, list: &str, index: usize) {
    match owner.as_table_like_mut().and_then(|owner| owner.get_mut(list)) {
        Some(Item::ArrayOfTables(tables)) if index < tables.len() => _ = tables.remove(index),
        Some(Item::Value(Value::Array(tables))) if index < tables.len() => _ = tables.remove(index),
        _ => {}
    }
}
