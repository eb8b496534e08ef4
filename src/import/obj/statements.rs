//! The lines of an OBJ or MTL file.

use crate::import::{Fault, text};
use std::borrow::Cow;

/// The format names no encoding. Latin-1 suits any bytes, and keeps different names different.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    text::decode(bytes).unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect())
}

pub struct Statement<'a> {
    pub line: usize,
    /// In lower case.
    pub keyword: &'a str,
    /// With any comment, since a name may hold a `#`.
    pub rest: &'a str,
}

/// Joins lines that end in a backslash, and skips blank ones. Comments are passed on, since ZBrush keeps data there.
pub fn for_each(text: &str, mut take: impl FnMut(Statement) -> Result<(), Fault>) -> Result<(), Fault> {
    let (mut joined, mut keyword) = (String::new(), String::new());
    let lines = text.lines().flat_map(|line| line.split('\r')).chain([""]);
    for (line, content) in (1..).zip(lines) {
        let content = content.trim_matches(|c: char| c <= ' ');
        if let Some(start) = content.strip_suffix('\\').filter(|_| !content.starts_with('#')) {
            joined.extend([start, " "]);
            continue;
        }
        let whole = if joined.is_empty() {
            content
        } else {
            joined.push_str(content);
            joined.trim()
        };
        let (first, rest) = whole.split_once([' ', '\t']).unwrap_or((whole, ""));
        keyword.clear();
        keyword.extend(first.chars().take(32).map(|c| c.to_ascii_lowercase()));
        if !keyword.is_empty() {
            take(Statement { line, keyword: &keyword, rest: rest.trim_ascii_start() })?;
        }
        joined.clear();
    }
    Ok(())
}

impl<'a> Statement<'a> {
    pub fn place(&self) -> String {
        format!("line {}", self.line)
    }

    pub fn fault(&self, problem: impl ToString) -> Fault {
        Fault::new(self.place(), problem)
    }

    /// Up to any comment.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.split('#').next().unwrap_or_default().split_ascii_whitespace()
    }

    /// The first `N` numbers, with zeros for those that are left out, and how many there were.
    pub fn numbers<const N: usize>(&self, at_least: usize) -> Result<([f32; N], usize), Fault> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for (number, word) in numbers.iter_mut().zip(self.words()) {
            *number = word.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
                let hint = if word.contains(',') { "; write decimals with a point" } else { "" };
                self.fault(format!("`{}` is not a finite number{hint}", shortened(word)))
            })?;
            count += 1;
        }
        if count < at_least {
            return Err(self.fault(format!("`{}` needs {at_least} finite numbers, and has {count}", self.keyword)));
        }
        Ok((numbers, count))
    }
}

/// For a message. A file that is not text may have a word of any length.
pub fn shortened(word: &str) -> String {
    word.chars().take(80).map(|c| if c.is_control() { '?' } else { c }).collect()
}
