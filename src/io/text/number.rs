//! Decimal text to floats.

/// Parses decimal text, `NaN` and `inf` included, to an f64 that rounds to the nearest f32.
#[inline]
pub fn parse_f64(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?;
    crate::geometry::double::parse(text).or_else(|| parse_windows(text))
}

const WINDOWS_WORDS: [&[u8]; 4] = [b"#INF", b"#IND", b"#QNAN", b"#SNAN"];

/// What Windows' C library prints for a non-finite number: `-1.#IND00`, `1.#INF00`, `-nan(ind)`.
#[cold]
fn parse_windows(text: &str) -> Option<f64> {
    let (sign, text) = match text.strip_prefix('-') {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if ["nan(ind)", "nan(snan)"].iter().any(|it| it.eq_ignore_ascii_case(text)) {
        return Some(f64::NAN);
    }
    let decimals = text.strip_prefix("1.").or_else(|| text.strip_prefix("1,"))?;
    let (decimals, exponent) = decimals.split_once(['e', 'E']).unwrap_or((decimals, ""));
    if !exponent.bytes().all(|byte| matches!(byte, b'+' | b'0')) {
        return None;
    }
    let word = decimals.trim_end_matches('0').as_bytes();
    let (&last, start) = word.split_last()?;
    // With few decimals it cuts the word short, and rounds the letters as if they were digits.
    let is_cut_from = |whole: &[u8]| {
        let next = whole.strip_prefix(start).and_then(<[u8]>::first);
        word != b"#" && next.is_some_and(|&next| last == next || last == next + 1)
    };
    if word.eq_ignore_ascii_case(b"#INF") {
        return Some(sign * f64::INFINITY);
    }
    let is_spelt = |whole: &&[u8]| word.eq_ignore_ascii_case(whole) || is_cut_from(whole);
    WINDOWS_WORDS.iter().any(is_spelt).then_some(f64::NAN)
}

/// Whether the `#` at `at` in `word` belongs to a number such as `-1.#IND00`, and so begins no
/// comment.
pub fn is_hash_of_number(word: &[u8], at: usize) -> bool {
    let end = memchr::memchr(b'#', &word[at + 1..]).map_or(word.len(), |next| at + 1 + next);
    // A whole word with something stuck to it is a damaged number, and must not be read as 1.
    let whole = WINDOWS_WORDS.iter().find(|it| word[at..].starts_with(it));
    parse_f64(&word[..whole.map_or(end, |it| at + it.len())]).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_beside_a_tie_rounds_as_it_does_straight_to_f32() {
        for text in [
            "1.00000005960464477539062500001",
            "1.000000059604644775390625",
            "-1.00000017881393432617187499999",
            "16777217.0000000001",
            "7.00649232162408535461864791645e-46",
            "3.40282356779733661637539395458142568447e38",
            "-0",
        ] {
            let (wide, narrow) = (parse_f64(text.as_bytes()).unwrap(), text.parse::<f32>());
            assert_eq!((wide as f32).to_bits(), narrow.unwrap().to_bits(), "{text}");
        }
        assert_eq!(parse_f64(b"5412780.75"), Some(5_412_780.75));
    }

    #[test]
    fn windows_spellings_are_not_finite() {
        for text in ["-1.#IND00", "1.#QNAN0", "-nan(ind)", "-1,#IND", "-1.#IND00e+000", "1.#J"] {
            assert!(parse_f64(text.as_bytes()).unwrap().is_nan(), "{text}");
        }
        for word in "$ $e+000 #I #IN #IO #Q #R #QO #QNB #S #T #SO #SNB #Je+000 #ind".split(' ') {
            assert!(parse_f64(format!("-1.{word}").as_bytes()).unwrap().is_nan(), "{word}");
        }
        assert_eq!(parse_f64(b"-1.#INF00"), Some(f64::NEG_INFINITY));
        for text in ["1.#note", "1.#", "1.#0", "1.#in", "1.#Inches", "1.#Ie5", "2.#INF"] {
            assert_eq!(parse_f64(text.as_bytes()), None, "{text}");
        }
    }
}
