//! The header of a .npy file: a Python dictionary with the type, order and shape of the array.

use std::io::Read;

use super::MAGIC;
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;

const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_NESTING: usize = 8;

pub struct Header {
    pub dtype: Dtype,
    pub fortran_order: bool,
    pub shape: Vec<u64>,
}

/// Types are numpy's codes, such as `<f4`.
pub enum Dtype {
    Plain(String),
    Structured(Vec<Field>),
}

pub struct Field {
    pub name: String,
    pub dtype: Dtype,
    /// The number of values, which is 1 but in a subarray.
    pub count: usize,
}

impl Header {
    /// Leaves `input` at the first byte of the array.
    pub fn read(input: &mut Stream<impl Read>) -> Result<Self, Error> {
        let (start, length) = match input.head().strip_prefix(MAGIC) {
            Some(&[1, _, a, b, ..]) => (10, u64::from(u16::from_le_bytes([a, b]))),
            Some(&[2 | 3, _, a, b, c, d, ..]) => (12, u64::from(u32::from_le_bytes([a, b, c, d]))),
            Some(&[version @ (0 | 4..), ..]) => {
                return Err(input.refuse(format!(".npy version {version} is not supported")));
            }
            Some(_) => return Err(input.refuse("the file is truncated in its header")),
            None => return Err(input.refuse("this is not a .npy file; write it with numpy.save")),
        };
        if length > MAX_HEADER_BYTES {
            let problem = format!("the header claims {length} bytes; the limit is 1 MiB");
            return Err(input.refuse(Problem::too_large(problem)));
        }
        let mut bytes = Vec::new();
        input.read_up_to(start + length, &mut bytes)?;
        if (bytes.len() as u64) < start + length {
            return Err(input.refuse("the file is truncated in its header"));
        }
        Self::parse(&String::from_utf8_lossy(&bytes[start as usize..])).ok_or_else(|| {
            input.refuse(
                "the header is damaged or nested too deeply; save a plain array with numpy.save",
            )
        })
    }

    fn parse(mut text: &str) -> Option<Self> {
        let dictionary = Literal::parse(&mut text, 0)?;
        let entry = |key| {
            let mut pairs = dictionary.items()?.chunks_exact(2);
            pairs.find(|pair| pair[0].word() == Some(key)).map(|pair| &pair[1])
        };
        Some(Self {
            dtype: entry("descr")?.dtype()?,
            fortran_order: match entry("fortran_order")?.word()? {
                "True" => true,
                "False" => false,
                _ => return None,
            },
            shape: entry("shape")?.shape()?,
        })
    }
}

/// As much of Python's syntax as a header uses.
enum Literal<'a> {
    /// A string, a number or a name.
    Word(&'a str),
    /// A tuple, a list, or a dictionary's keys and values in turn.
    Items(Vec<Literal<'a>>),
}

impl<'a> Literal<'a> {
    /// Takes one literal off the front of `text`.
    fn parse(text: &mut &'a str, depth: usize) -> Option<Self> {
        let first = text.chars().next()?;
        match first {
            '(' | '[' | '{' if depth < MAX_NESTING => {
                *text = &text[1..];
                let mut items = Vec::new();
                loop {
                    *text = text.trim_start_matches([' ', '\n', ',', ':']);
                    if let Some(rest) = text.strip_prefix([')', ']', '}']) {
                        *text = rest;
                        return Some(Self::Items(items));
                    }
                    items.push(Self::parse(text, depth + 1)?);
                }
            }
            '\'' | '"' => {
                let word;
                (word, *text) = text[1..].split_once(first)?;
                Some(Self::Word(word))
            }
            _ => {
                let word;
                (word, *text) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric())?);
                (!word.is_empty()).then_some(Self::Word(word))
            }
        }
    }

    fn dtype(&self) -> Option<Dtype> {
        Some(match self {
            Self::Word(code) => Dtype::Plain((*code).to_owned()),
            Self::Items(all) => {
                Dtype::Structured(all.iter().map(Self::field).collect::<Option<_>>()?)
            }
        })
    }

    fn field(&self) -> Option<Field> {
        let (name, dtype, shape) = match self.items()? {
            [name, dtype] => (name, dtype, Vec::new()),
            [name, dtype, shape] => (name, dtype, shape.shape()?),
            _ => return None,
        };
        // A field with a title is named by the pair of the two.
        let name = name.items().map_or(Some(name), <[_]>::last)?.word()?.to_owned();
        let count = shape.into_iter().fold(1, u64::saturating_mul).try_into().ok()?;
        Some(Field { name, dtype: dtype.dtype()?, count })
    }

    /// A tuple of lengths, or one alone.
    fn shape(&self) -> Option<Vec<u64>> {
        // Python 2 wrote an L after long integers.
        let length = |length: &Self| length.word()?.trim_end_matches('L').parse().ok();
        self.items().unwrap_or(std::slice::from_ref(self)).iter().map(length).collect()
    }

    fn word(&self) -> Option<&'a str> {
        match self {
            Self::Word(word) => Some(word),
            Self::Items(_) => None,
        }
    }

    fn items(&self) -> Option<&[Self]> {
        match self {
            Self::Word(_) => None,
            Self::Items(items) => Some(items),
        }
    }
}
