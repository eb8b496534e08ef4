//! Cuts a scene file's text at its headers, so that a few items' tables at a time can be parsed and then dropped.
//!
//! A parsed table takes thirty times the memory of its text, and a file may have millions.

use super::address::ItemKind;
use std::ops::Range;
use toml_parser::lexer::TokenKind;

pub struct Sections {
    /// For each kind, where its items are in the text: from a header such as `[[object]]` to the end of its subtables.
    items: [Vec<Range<usize>>; 4],
    /// The text with only the line ends of the items left, so that all else stays on its line.
    pub remainder: String,
}

/// What a header begins.
enum Header {
    /// Such as `[[object]]`.
    Item(ItemKind),
    /// Such as `[object.material]` or `[[object.override]]`.
    Subtable(ItemKind),
    Other,
}

impl Sections {
    /// None for a file that must be parsed whole: one that has a header of a rare form, or a subtable apart from its item.
    pub fn of(text: &str) -> Option<Self> {
        let mut sections = Self { items: Default::default(), remainder: String::new() };
        let mut section_start = 0;
        let mut section_kind = None;
        for header_start in header_starts(text) {
            let next_kind = match Header::parse(&text[header_start..])? {
                Header::Subtable(kind) if section_kind == Some(kind) => continue,
                Header::Subtable(_) => return None,
                Header::Item(kind) => Some(kind),
                Header::Other => None,
            };
            sections.add(text, section_start..header_start, section_kind);
            section_start = header_start;
            section_kind = next_kind;
        }
        sections.add(text, section_start..text.len(), section_kind);
        Some(sections)
    }

    pub fn items(&self, kind: ItemKind) -> &[Range<usize>] {
        &self.items[kind as usize]
    }

    fn add(&mut self, text: &str, section: Range<usize>, kind: Option<ItemKind>) {
        let Some(kind) = kind else { return self.remainder.push_str(&text[section]) };
        self.remainder.extend(text[section.clone()].matches('\n'));
        self.items[kind as usize].push(section);
    }
}

impl Header {
    /// `text` begins with the header's bracket. None if its first key is quoted, or it is not sound.
    fn parse(text: &str) -> Option<Self> {
        let is_list = text.starts_with("[[");
        let keys = text[if is_list { 2 } else { 1 }..].trim_start_matches([' ', '\t']);
        let (key, rest) = keys.split_at(keys.find([' ', '\t', '.', ']', '\n'])?);
        if key.contains(['"', '\'']) {
            return None;
        }
        let Some(kind) = ItemKind::ALL.into_iter().find(|kind| kind.key() == key) else { return Some(Self::Other) };
        if rest.trim_start_matches([' ', '\t']).starts_with('.') {
            return Some(Self::Subtable(kind));
        }
        is_list.then_some(Self::Item(kind))
    }
}

/// A header's bracket is first on its line, and not within a string, an array or an inline table.
fn header_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut depth = 0usize;
    let mut is_first_on_line = true;
    toml_parser::Source::new(text).lex().filter_map(move |token| {
        let is_header = token.kind() == TokenKind::LeftSquareBracket && is_first_on_line && depth == 0;
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        if token.kind() != TokenKind::Whitespace {
            is_first_on_line = token.kind() == TokenKind::Newline;
        }
        is_header.then(|| token.span().start())
    })
}
