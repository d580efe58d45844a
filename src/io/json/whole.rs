//! Rewrites `3.0` as `3`, since serde_json takes no float for an integer.

/// Up to here, f64 holds every integer.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// Spaces make up for the decimals, so that a later fault keeps its column.
pub fn without_zero_fractions(text: &str) -> String {
    let (mut rewritten, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.bytes().position(|it| matches!(it, b'"' | b'-' | b'0'..=b'9')) {
        let (before, from) = rest.split_at(start);
        let token;
        (token, rest) = from.split_at(token_length(from.as_bytes()));
        rewritten.push_str(before);
        match whole_number(token) {
            Some(number) => rewritten.push_str(&format!("{number:<0$}", token.len())),
            None => rewritten.push_str(token),
        }
    }
    rewritten + rest
}

/// Of the string or number that `text` begins with.
fn token_length(text: &[u8]) -> usize {
    if text[0] != b'"' {
        return text.iter().take_while(|it| it.is_ascii_digit() || b"+-.eE".contains(it)).count();
    }
    let mut at = 1;
    while let Some(step) = text.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if text[at + step] == b'"' {
            return at + step + 1;
        }
        at += step + 2;
    }
    text.len()
}

/// `None` if it is written as one already.
fn whole_number(token: &str) -> Option<u64> {
    if token.starts_with(['"', '-']) || !token.contains(['.', 'e', 'E']) {
        return None;
    }
    let number = serde_json::from_str::<f64>(token).ok()?;
    (number.fract() == 0.0 && number <= MAX_EXACT).then_some(number as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_outside_strings_change() {
        let text = r#"{"a\"1.0\\": [3.0,5.126E3, 1e3, 0.5, -0.0, 7, 1e30, 2., "2.0"], "ü\"#;
        let expected = r#"{"a\"1.0\\": [3  ,5126   , 1000, 0.5, -0.0, 7, 1e30, 2., "2.0"], "ü\"#;
        assert_eq!(without_zero_fractions(text), expected);
    }
}
