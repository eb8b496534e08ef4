use super::Fault;
use std::borrow::Cow;

/// Decodes UTF-8, or the UTF-16 that Windows tools write, and drops a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units)
            .map(Cow::Owned)
            .map_err(|_| Fault::new("text", "it is not valid UTF-16; save it as UTF-8"))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => std::str::from_utf8(rest).map(Cow::Borrowed).map_err(|error| {
            Fault::new(line_at(rest, error.valid_up_to()), "the text is not UTF-8; save it with that encoding")
        }),
    }
}

/// Such as `line 12`.
pub fn line_at(text: &[u8], offset: usize) -> String {
    format!("line {}", 1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count())
}
