//! Stencil lettering for signs.

use glam::Vec2;

/// Strokes on a keypad (7 8 9 on top, 1 2 3 below); a space lifts the pen. Only what the signs need.
fn strokes(letter: char) -> &'static str {
    match letter {
        'A' => "1793 46",
        'B' => "178541 5631",
        'D' => "178621",
        'E' => "9713 45",
        'G' => "971365",
        'H' => "17 39 46",
        'I' => "79 82 13",
        'N' => "1739",
        'O' | '0' => "17931",
        'P' => "17964",
        'R' => "17964 53",
        'S' => "974631",
        'T' => "79 82",
        'X' => "19 73",
        'Y' => "759 52",
        '1' => "782 13",
        '2' => "796413",
        '3' => "7931 56",
        '4' => "746 93",
        _ => "",
    }
}

/// The distance, in letter heights, from `point` to the strokes of `text`, which is centred on the origin with y up.
pub fn distance_to_text(text: &str, point: Vec2) -> f32 {
    const ADVANCE: f32 = 0.9;
    let from_left = point.x / ADVANCE + 0.5 * text.len() as f32;
    let index = (from_left.max(0.0) as usize).min(text.len() - 1);
    let local = Vec2::new((from_left - index as f32 - 0.5) * ADVANCE, point.y);
    let key =
        |digit: u8| Vec2::new(0.27 * f32::from((digit - b'1') % 3) - 0.27, 0.5 * f32::from((digit - b'1') / 3) - 0.5);
    let segments = strokes(text.as_bytes()[index].into()).split(' ').flat_map(|line| line.as_bytes().windows(2));
    segments.fold(f32::MAX, |nearest, ends| {
        let (start, along) = (key(ends[0]), key(ends[1]) - key(ends[0]));
        nearest
            .min(local.distance(start + along * ((local - start).dot(along) / along.length_squared()).clamp(0.0, 1.0)))
    })
}
