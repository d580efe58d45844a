//! The values of `--origin`.

use std::str::FromStr;

use planecast::Origin;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum OriginFlag {
    #[default]
    Auto,
    None,
    At(Origin),
}

impl FromStr for OriginFlag {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FINITE: &str = "every number must be finite";
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|it| it.trim().parse()).collect();
        match (text, numbers.as_deref()) {
            ("auto", _) => Ok(Self::Auto),
            ("none", _) => Ok(Self::None),
            (_, Ok(all)) if all.iter().any(|&it| (it as f32).is_infinite()) => Err(FINITE),
            (_, Ok(&[x, y, z])) => Origin::new([x, y, z]).map(Self::At).map_err(|_| FINITE),
            _ => Err("give auto, none, or three numbers with commas between them, such as \
                      431000,5412000,0"),
        }
    }
}

/// A point as `--origin` takes it.
pub fn spell(point: [f64; 3]) -> String {
    point.map(|value| value.to_string()).join(",")
}
