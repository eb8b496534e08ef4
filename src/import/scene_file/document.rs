//! From a scene file's text to its tables.

use super::address::ItemKind;
use super::sections::Sections;
use super::table::Table;
use crate::import::error::Fault;
use crate::import::text::line_at;
use crate::scene::{SceneError, limits};
use rayon::prelude::*;
use std::ops::Range;
use toml::de::DeTable;

const VERSION: f32 = 1.0;
const PASSAGE_BYTES: usize = 2048;
/// Two waves are held parsed at a time.
const PASSAGES_PER_WAVE: usize = 32;
const ROOT_KEYS: [&str; 16] = [
    "version",
    "base",
    "base_scene",
    "variant",
    "override",
    "camera",
    "tour",
    "environment",
    "settings",
    "brush",
    "object",
    "light",
    "decal",
    "probe",
    "volume",
    "terrain",
];

/// A scene file's tables. Those of its items are parsed only as they are needed.
pub struct Document<'a> {
    text: &'a str,
    root: Table<'a>,
    /// None if the root holds the items too.
    sections: Option<&'a Sections>,
}

impl<'a> Document<'a> {
    /// Get the items through the document, and not from this table.
    pub fn root(&self) -> Table<'a> {
        self.root
    }

    pub fn item_count(&self, kind: ItemKind) -> usize {
        self.sections_of(kind).len() + self.root.tables(kind.key()).map_or(0, |tables| tables.len())
    }

    pub fn for_each_item(&self, kind: ItemKind, read: impl FnMut(Table) -> Result<(), Fault>) -> Result<(), Fault> {
        self.read_items(kind, self.sections_of(kind).iter(), read)
    }

    /// Only the items that have `key`, which saves parsing the rest.
    pub fn for_each_item_with(
        &self,
        kind: ItemKind,
        key: &str,
        mut read: impl FnMut(Table) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let sections = self.sections_of(kind).iter().filter(|&section| self.text[section.clone()].contains(key));
        self.read_items(kind, sections, |table| if table.has(key) { read(table) } else { Ok(()) })
    }

    fn sections_of(&self, kind: ItemKind) -> &'a [Range<usize>] {
        self.sections.map_or(&[], |sections| sections.items(kind))
    }

    /// The items of a kind are either all in the root, or all in sections.
    fn read_items(
        &self,
        kind: ItemKind,
        sections: impl Iterator<Item = &'a Range<usize>>,
        mut read: impl FnMut(Table) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for table in self.root.tables(kind.key())? {
            read(table)?;
        }
        let passages = join_neighbours(sections);
        let mut read_passage = |passage: Result<Passage, Fault>| {
            let Passage { start, entries } = passage?;
            Table::root(self.text, start, &entries).tables(kind.key())?.into_iter().try_for_each(&mut read)
        };
        if passages.len() <= PASSAGES_PER_WAVE {
            return passages.iter().map(|range| Passage::parse(self.text, range)).try_for_each(read_passage);
        }
        let mut last_wave = Vec::new();
        for ranges in passages.chunks(PASSAGES_PER_WAVE) {
            // Parsing is most of the work, so other threads parse the next wave while this one reads the last.
            let mut wave = Vec::new();
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| wave = ranges.par_iter().map(|range| Passage::parse(self.text, range)).collect());
                last_wave.into_iter().try_for_each(&mut read_passage)
            })?;
            last_wave = wave;
        }
        last_wave.into_iter().try_for_each(read_passage)
    }
}

/// Some items that follow one another in the text, parsed.
struct Passage<'a> {
    start: usize,
    entries: DeTable<'a>,
}

impl<'a> Passage<'a> {
    fn parse(text: &'a str, range: &Range<usize>) -> Result<Self, Fault> {
        Ok(Self { start: range.start, entries: parse_section(text, range.clone())? })
    }
}

/// Joins sections that touch into passages of about [`PASSAGE_BYTES`], since each call of the parser has a fixed cost.
fn join_neighbours<'a>(sections: impl Iterator<Item = &'a Range<usize>>) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    for section in sections {
        match passages.last_mut() {
            Some(last) if last.end == section.start && last.len() < PASSAGE_BYTES => last.end = section.end,
            _ => passages.push(section.clone()),
        }
    }
    passages
}

/// Parses the text, checks its version and its top-level keys, and hands it to `read`.
pub fn parse(text: &str, read: impl FnOnce(&Document) -> Result<(), Fault>) -> Result<(), Fault> {
    check_table_counts(text)?;
    if let Some(sections) = Sections::of(text) {
        let remainder = &sections.remainder;
        let entries = parse_section(remainder, 0..remainder.len())?;
        let root = Table::root(remainder, 0, &entries);
        // TOML forbids `light = [..]` beside `[[light]]`, and only the whole text gets the message for that.
        let is_stated_twice = |kind: ItemKind| root.has(kind.key()) && !sections.items(kind).is_empty();
        if !ItemKind::ALL.into_iter().any(is_stated_twice) {
            check_root(root)?;
            return read(&Document { text, root, sections: Some(&sections) });
        }
    }
    let entries = parse_section(text, 0..text.len())?;
    let root = Table::root(text, 0, &entries);
    check_root(root)?;
    read(&Document { text, root, sections: None })
}

fn parse_section(text: &str, section: Range<usize>) -> Result<DeTable<'_>, Fault> {
    match DeTable::parse(&text[section.clone()]) {
        Ok(entries) => Ok(entries.into_inner()),
        Err(error) => Err(syntax_fault(text, section.start, &error)),
    }
}

fn check_root(root: Table) -> Result<(), Fault> {
    match root.get::<f32>("version")? {
        Some(VERSION) => {}
        Some(other) => {
            return Err(root.fault_at("version", format!("this Froxel reads `version` {VERSION}, not {other}")));
        }
        None => return Err(root.fault(format!("`version` is missing; begin the file with `version = {VERSION}`"))),
    }
    root.allow_only(&ROOT_KEYS)
}

fn syntax_fault(text: &str, section_start: usize, error: &toml::de::Error) -> Fault {
    let offset = section_start + error.span().map_or(0, |span| span.start);
    let line_so_far = text.get(..offset).and_then(|before| before.lines().last()).unwrap_or_default();
    // Within double quotes, a backslash begins an escape.
    let remedy = if line_so_far.contains('\\') { "; write a Windows path in 'single quotes', or with /" } else { "" };
    Fault::on_line(line_at(text.as_bytes(), offset), format!("this is not valid TOML: {}{remedy}", error.message()))
}

/// Parsing millions of tables takes seconds, so a file with too many is refused before that.
fn check_table_counts(text: &str) -> Result<(), Fault> {
    let mut counts = [0; ItemKind::ALL.len()];
    // These lists stay in the root. Each has its key, its plural and its limit.
    let other_lists = [("brush", "brushes", limits::BRUSHES), ("volume", "volumes", limits::SMOKE)];
    let mut other_counts = [0; 2];
    let mut last_lines = [0; 2];
    for (line_number, line) in (1..).zip(text.lines()) {
        let Some(list) = list_of_header(line) else { continue };
        if let Some(kind) = ItemKind::ALL.into_iter().find(|kind| kind.key() == list) {
            counts[kind as usize] += 1;
            kind.check_count(counts[kind as usize]).map_err(|problem| Fault::on_line(line_number, problem))?;
        } else if let Some(other) = other_lists.iter().position(|&(key, ..)| key == list) {
            other_counts[other] += 1;
            last_lines[other] = line_number;
        }
    }
    for (other, (_, kind, limit)) in other_lists.into_iter().enumerate() {
        let count = other_counts[other];
        if count > limit as usize {
            return Err(Fault::on_line(last_lines[other], SceneError::TooMany { kind, count, limit }));
        }
    }
    Ok(())
}

/// The list that a line such as `[[light]]` adds to.
fn list_of_header(line: &str) -> Option<&str> {
    let (name, _) = line.trim_start().strip_prefix("[[")?.split_once("]]")?;
    Some(name.trim())
}
