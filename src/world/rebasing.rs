//! The choice of origins.

use crate::geometry::Origin;

/// How f64 positions are brought near zero before they are rounded to f32.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Rebasing {
    /// Each group of shapes that lies far from zero gets an origin of its own.
    #[default]
    Auto,
    /// This one origin is subtracted from everything.
    At(Origin),
    /// Positions are rounded as they are, however far away they lie.
    Off,
}

impl Rebasing {
    /// The one origin, unless they are chosen.
    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::Auto => None,
            Self::At(origin) => Some(origin),
            Self::Off => Some(Origin::ZERO),
        }
    }
}

/// An origin of zero turns rebasing off.
impl From<Origin> for Rebasing {
    fn from(origin: Origin) -> Self {
        if origin == Origin::ZERO { Self::Off } else { Self::At(origin) }
    }
}
