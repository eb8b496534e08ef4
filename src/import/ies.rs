//! Reads the photometric files of IES LM-63, in its versions from 1986 to 2019.
//!
//! The versions differ only in their labels, which end at the line `TILT=`. After that a file is one run of numbers:
//!
//! ```text
//! only with TILT=INCLUDE:  geometry, n, n tilt angles, n factors
//! lamps, lumens, multiplier, vertical count, horizontal count, photometric type, units, width, length, height
//! ballast factor, a second factor, watts
//! the vertical angles, the horizontal angles, and the candela for each horizontal angle in turn
//! ```
//!
//! The lumens and all the factors only scale the lamp, and a light has an intensity of its own, so they are skipped.

use super::error::{Fault, ImportError};
use super::file::File;
use super::{limits, text};
use crate::scene::LightProfile;
use std::path::Path;

/// A profile, and what was odd about its file.
pub struct IesFile {
    pub profile: LightProfile,
    pub warning: Option<Fault>,
}

pub fn read(path: &Path) -> Result<IesFile, ImportError> {
    let file = File::on_disk(path);
    let size_check = limits::check(file.size_bytes(), "bytes", limits::IES_FILE_BYTES);
    size_check.map_err(|problem| Fault::new("size", problem).in_file(path))?;
    parse(&file.read()?).map_err(|fault| fault.in_file(path))
}

fn parse(bytes: &[u8]) -> Result<IesFile, Fault> {
    // Labels come in any code page. They are skipped, and the rest is ASCII.
    let text = match text::is_utf16(bytes) {
        true => text::decode(bytes)?,
        false => String::from_utf8_lossy(text::without_utf8_mark(bytes)),
    };
    let (tilt, start) = find_tilt(&text)?;
    let mut numbers = Numbers { text: &text, offset: start };
    if tilt.eq_ignore_ascii_case("INCLUDE") {
        numbers.skip(1, "the TILT block's geometry")?;
        let tilt_count = numbers.count("tilt angles")?;
        numbers.skip(2 * tilt_count, "the TILT block's angles and factors")?;
    }
    numbers.skip(3, "the lamps, lumens and multiplier")?;
    let vertical_count = numbers.count("vertical angles")?;
    let horizontal_count = numbers.count("horizontal angles")?;
    let value_count = vertical_count * horizontal_count;
    limits::check(value_count as u64, "candela values", limits::IES_VALUES)
        .map_err(|problem| numbers.fault(problem))?;
    check_type(numbers.number("the photometric type")?).map_err(|problem| numbers.fault(problem))?;
    numbers.skip(7, "the units, sizes, factors and watts")?;

    let grid_start = numbers.fault("").place;
    let vertical_degrees = numbers.list(vertical_count, "the vertical angles")?;
    let horizontal_degrees = numbers.list(horizontal_count, "the horizontal angles")?;
    let mut candela = numbers.list(value_count, "the candela values")?;
    // Taking stray light off a measurement can leave a little less than none.
    candela.iter_mut().for_each(|value| *value = value.max(0.0));
    let profile = LightProfile::new(&vertical_degrees, &horizontal_degrees, &candela)
        .map_err(|error| Fault::new(format!("the table after {grid_start}"), error))?;

    let has_more = numbers.number("").is_ok();
    let surplus = format!(
        "more numbers follow the {value_count} candela values, and are ignored; check the counts of angles, and that \
         decimals have points and not commas"
    );
    Ok(IesFile { profile, warning: has_more.then(|| numbers.fault(surplus)) })
}

fn check_type(photometric_type: f32) -> Result<(), String> {
    let name = match photometric_type {
        1.0 => return Ok(()),
        2.0 => "B",
        3.0 => "A",
        _ => return Err(format!("the photometric type is {photometric_type}; it must be 1, for type C")),
    };
    Err(format!("type {name} photometry is not supported; convert the file to type C"))
}

/// What follows `TILT=`, and where the next line starts.
fn find_tilt(text: &str) -> Result<(&str, usize), Fault> {
    let mut end = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        end += line.len();
        if let Some((key, value)) = line.split_once('=')
            && key.trim().eq_ignore_ascii_case("TILT")
        {
            return Ok((value.trim_matches(is_separator), end));
        }
    }
    Err(Fault::new("header", "there is no line `TILT=`, so this is not an IES LM-63 file"))
}

/// Old files end with the control character that ended a file under DOS.
fn is_separator(character: char) -> bool {
    character.is_whitespace() || character.is_control() || character == ','
}

/// Reads numbers one after another, wherever the lines break. Each `what` names the expected part, for messages.
struct Numbers<'a> {
    text: &'a str,
    /// Just past the last word that was read.
    offset: usize,
}

impl Numbers<'_> {
    fn number(&mut self, what: &str) -> Result<f32, Fault> {
        let rest = self.text[self.offset..].trim_start_matches(is_separator);
        let word = rest.split(is_separator).next().unwrap_or_default();
        if word.is_empty() {
            return Err(self.fault(format!("the file ends before the end of {what}; get a whole copy of it")));
        }
        self.offset = self.text.len() - rest.len() + word.len();
        word.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
            let shown: String = word.chars().take(30).collect();
            self.fault(format!("`{shown}` stands in {what}, where a finite number must be"))
        })
    }

    fn count(&mut self, what: &str) -> Result<usize, Fault> {
        let number = self.number(&format!("the count of {what}"))?;
        if number < 0.0 || number.fract() != 0.0 {
            return Err(self.fault(format!("the count of {what} is {number}; it must be a whole number")));
        }
        limits::check(number as u64, what, limits::IES_ANGLES).map_err(|problem| self.fault(problem))?;
        Ok(number as usize)
    }

    fn list(&mut self, count: usize, what: &str) -> Result<Vec<f32>, Fault> {
        (0..count).map(|_| self.number(what)).collect()
    }

    fn skip(&mut self, count: usize, what: &str) -> Result<(), Fault> {
        self.list(count, what).map(drop)
    }

    fn fault(&self, problem: impl ToString) -> Fault {
        Fault::on_line(text::line_at(self.text.as_bytes(), self.offset), problem)
    }
}
