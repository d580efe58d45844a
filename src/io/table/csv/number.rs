//! Numbers as people write them, and the doubt over `1,234`.

use crate::io::text::{excerpt, parse_f64};

/// Parses a cell with either decimal mark, with or without grouped thousands.
pub fn parse(cell: &[u8]) -> Option<f64> {
    parse_f64(cell).or_else(|| parse_localised(cell))
}

pub fn is_number(cell: &[u8]) -> bool {
    parse(cell).is_some()
}

fn parse_localised(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?.trim();
    let (sign, text) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", text),
    };
    let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, ""));
    let mark = text[whole.len()..].chars().next();
    if mark == Some(',') && !fraction.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }

    // On the stack, since every cell of a table with decimal commas comes this way.
    let mut plain = [0; 128];
    let mut length = 0;
    let mut push = |part: &str| {
        plain.get_mut(length..length + part.len())?.copy_from_slice(part.as_bytes());
        length += part.len();
        Some(())
    };
    push(sign)?;
    let groups_thousands = |c| Some(c) != mark && ".,'\u{a0}\u{202f}".contains(c);
    for (index, group) in whole.split(groups_thousands).enumerate() {
        let fits = match index {
            0 => group.len() == whole.len() || (1..=3).contains(&group.len()),
            _ => group.len() == 3,
        };
        if !fits {
            return None;
        }
        push(group)?;
    }
    if mark.is_some() {
        push(".")?;
        push(fraction)?;
    }
    parse_f64(&plain[..length])
}

/// Watches a table's decimal marks. `1,234` is read as a fraction, and this says when the rest of
/// the table does not bear that out.
#[derive(Default)]
pub struct DecimalMarks {
    point: Mark,
    comma: Mark,
}

#[derive(Default)]
struct Mark {
    /// Some cell can only be read with this as its decimal mark.
    is_certain: bool,
    /// The first cell in which it could group thousands instead: its line, column and text.
    doubt: Option<(u64, usize, String)>,
}

impl DecimalMarks {
    #[inline]
    pub fn observe(&mut self, cell: &[u8], line: u64, column: usize) {
        let Some(at) = cell.iter().rposition(|&byte| byte == b'.' || byte == b',') else {
            return;
        };
        let mark = if cell[at] == b'.' { &mut self.point } else { &mut self.comma };
        let whole = cell[..at].strip_prefix(b"-").unwrap_or(&cell[..at]);
        let fraction = &cell[at + 1..];
        let could_group = fraction.len() == 3
            && matches!(whole, [b'1'..=b'9'] | [b'1'..=b'9', _] | [b'1'..=b'9', _, _])
            && fraction.iter().all(u8::is_ascii_digit);
        if could_group {
            mark.doubt.get_or_insert_with(|| (line, column, excerpt(cell)));
        } else {
            mark.is_certain = true;
        }
    }

    /// The line and description of a cell that has two readings. `needs_proof` asks for a cell that
    /// shows the comma to be decimal; without it, only the use of both marks raises doubt.
    pub fn ambiguity(&self, needs_proof: bool) -> Option<(u64, String)> {
        let is_used = |mark: &Mark| mark.is_certain || mark.doubt.is_some();
        let comma_is_doubted = is_used(&self.point) || (needs_proof && !self.comma.is_certain);
        let (mark, (line, column, text)) = match (&self.comma.doubt, &self.point.doubt) {
            (Some(cell), _) if comma_is_doubted && !self.comma.is_certain => ("comma", cell),
            (_, Some(cell)) if is_used(&self.comma) => ("point", cell),
            (Some(cell), _) if comma_is_doubted => ("comma", cell),
            _ => return None,
        };
        let problem = format!(
            "column {} is ambiguous: the {mark} in {text} may be a decimal mark or a thousands \
             separator; save the table with decimal points and no thousands separators",
            column + 1
        );
        Some((*line, problem))
    }
}
