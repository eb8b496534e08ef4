use crate::scene::limits::METRES;
use glam::Vec3;
use std::fmt;

/// A setting's value, as the scene file, the command line and the overlay exchange it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Switch(bool),
    /// A whole or decimal number.
    Number(f64),
    /// A word such as `auto`.
    Word(String),
    /// Numbers such as `[16, 8, 24]`.
    List(Vec<f64>),
}

impl Value {
    /// Reads text typed on a command line. Letter case, quotes and a list's brackets do not matter.
    pub fn parse(text: &str) -> Self {
        let text = text.trim().trim_matches(['"', '\'']).to_lowercase();
        let numbers = text.trim_matches(['[', ']']).split([',', 'x']).map(|part| part.trim().parse());
        match (text.parse(), text.parse(), numbers.collect()) {
            (Ok(switch), ..) => Self::Switch(switch),
            (_, Ok(number), _) => Self::Number(number),
            (.., Ok(list)) => Self::List(list),
            _ => Self::Word(text),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Switch(switch) => switch.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
            Self::List(list) => write!(f, "[{}]", list.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

/// A number that the renderer can also choose by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Auto {
    /// Fitted to the frame.
    Auto,
    /// As given.
    Fixed(f32),
}

impl Auto {
    pub(crate) fn fixed(self) -> Option<f32> {
        match self {
            Self::Auto => None,
            Self::Fixed(value) => Some(value),
        }
    }
}

/// The values that a setting takes, which also decides its control in the overlay.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Domain {
    Switch,
    Words(&'static [&'static str]),
    OneOf(&'static [u32]),
    /// A whole number from the first to the second.
    Count(u32, u32),
    Number(f32, f32),
    AutoOrNumber(f32, f32),
    /// Auto, or a whole number from 0 to this.
    AutoOrCount(u32),
    Grid,
    /// A place in the scene.
    Point,
    /// The share of red, green and blue light that something passes on.
    Color,
}

pub(crate) const MAX_GRID_SIDE: u32 = 256;
const MAX_CLUSTERS: u32 = 1 << 20;

fn is_count(number: f64, low: u32, high: u32) -> bool {
    number.fract() == 0.0 && (low.into()..=high.into()).contains(&number)
}

impl Domain {
    pub fn is_grid(sides: [f64; 3]) -> bool {
        sides.iter().all(|&side| is_count(side, 1, MAX_GRID_SIDE))
            && sides.iter().product::<f64>() <= MAX_CLUSTERS.into()
    }

    pub fn accepts(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Switch, Value::Switch(_)) => true,
            (Self::Words(words), Value::Word(word)) => words.iter().any(|known| known.eq_ignore_ascii_case(word)),
            (Self::OneOf(counts), &Value::Number(n)) => counts.iter().any(|&count| f64::from(count) == n),
            (Self::Count(low, high), &Value::Number(n)) => is_count(n, low, high),
            (Self::Number(low, high) | Self::AutoOrNumber(low, high), &Value::Number(n)) => {
                (low..=high).contains(&(n as f32))
            }
            (Self::AutoOrCount(high), &Value::Number(n)) => is_count(n, 0, high),
            (Self::AutoOrNumber(..) | Self::AutoOrCount(_), Value::Word(word)) => word.eq_ignore_ascii_case("auto"),
            (Self::Grid, Value::List(sides)) => sides.as_slice().try_into().is_ok_and(Self::is_grid),
            (Self::Point, Value::List(place)) => place.len() == 3 && place.iter().all(|x| x.abs() <= METRES.into()),
            (Self::Color, Value::List(color)) => color.len() == 3 && color.iter().all(|x| (0.0..=1.0).contains(x)),
            _ => false,
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Switch => write!(f, "true or false"),
            Self::Words(words) => write!(f, "one of {}", words.join(", ")),
            Self::OneOf(counts) => {
                write!(f, "one of {}", counts.iter().map(u32::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Count(low, high) => write!(f, "a whole number from {low} to {high}"),
            Self::Number(low, high) => write!(f, "a number from {low} to {high}"),
            Self::AutoOrNumber(low, high) => write!(f, "auto, or a number from {low} to {high}"),
            Self::AutoOrCount(high) => write!(f, "auto, or a whole number from 0 to {high}"),
            Self::Point => write!(f, "three numbers"),
            Self::Color => write!(f, "three numbers from 0 to 1"),
            Self::Grid => write!(f, "three counts from 1 to {MAX_GRID_SIDE} whose product is at most {MAX_CLUSTERS}"),
        }
    }
}

/// A type that a setting can have.
pub(super) trait Field: Sized {
    fn to_value(&self) -> Value;
    fn from_value(value: &Value) -> Option<Self>;
}

impl Field for bool {
    fn to_value(&self) -> Value {
        Value::Switch(*self)
    }
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Switch(switch) = value { Some(*switch) } else { None }
    }
}

impl Field for u32 {
    fn to_value(&self) -> Value {
        Value::Number((*self).into())
    }
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Number(number) = value { Some(*number as u32) } else { None }
    }
}

/// By way of text, so that 0.1 does not come out as 0.10000000149.
fn as_typed(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::NAN)
}

impl Field for f32 {
    fn to_value(&self) -> Value {
        Value::Number(as_typed(*self))
    }
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Number(number) = value { Some(*number as f32) } else { None }
    }
}

impl Field for Auto {
    fn to_value(&self) -> Value {
        self.fixed().map_or_else(|| Value::Word("auto".into()), |number| number.to_value())
    }
    fn from_value(value: &Value) -> Option<Self> {
        Some(f32::from_value(value).map_or(Self::Auto, Self::Fixed))
    }
}

impl Field for Option<u32> {
    fn to_value(&self) -> Value {
        self.map_or_else(|| Value::Word("auto".into()), |count| count.to_value())
    }
    fn from_value(value: &Value) -> Option<Self> {
        Some(u32::from_value(value))
    }
}

impl Field for [u32; 3] {
    fn to_value(&self) -> Value {
        Value::List(self.map(f64::from).to_vec())
    }
    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(list) = value else { return None };
        <[f64; 3]>::try_from(list.as_slice()).ok().map(|sides| sides.map(|side| side as u32))
    }
}

impl Field for Vec3 {
    fn to_value(&self) -> Value {
        Value::List(self.to_array().map(as_typed).to_vec())
    }
    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(list) = value else { return None };
        <[f64; 3]>::try_from(list.as_slice()).ok().map(|place| glam::DVec3::from(place).as_vec3())
    }
}
