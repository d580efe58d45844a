//! Who planecast is timed beside, on what, and how fast it aims to be.

use crate::input::Workload;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Peer {
    /// Moving the bytes of `plane`, with no arithmetic.
    Floor,
    Bevy,
    Parry,
    Obvhs,
    Embree,
    EmbreeRobust,
}

impl Peer {
    pub const ALL: [Self; 6] =
        [Self::Floor, Self::Bevy, Self::Parry, Self::Obvhs, Self::Embree, Self::EmbreeRobust];

    pub fn name(self) -> &'static str {
        match self {
            Self::Floor => "floor",
            Self::Bevy => "bevy",
            Self::Parry => "parry3d",
            Self::Obvhs => "obvhs",
            Self::Embree => "embree",
            Self::EmbreeRobust => "embree-robust",
        }
    }

    pub fn is_embree(self) -> bool {
        matches!(self, Self::Embree | Self::EmbreeRobust)
    }

    pub fn runs(self, workload: Workload) -> bool {
        use Workload::*;
        match self {
            Self::Floor => workload == Plane,
            Self::Bevy => matches!(workload, Plane | Planes64),
            Self::Parry => matches!(workload, Rects | Mesh | Moving),
            Self::Obvhs => matches!(workload, Rects | Mesh),
            Self::Embree | Self::EmbreeRobust => !matches!(workload, Plane | Planes64),
        }
    }

    /// The least that planecast's speed should be, as a multiple of this peer's.
    pub fn target(self, workload: Workload) -> Option<f64> {
        match (workload, self) {
            (Workload::Plane, Self::Floor) => Some(1.0 / 1.15),
            (Workload::Plane, Self::Bevy) => Some(3.0),
            (Workload::Planes64, Self::Bevy) => Some(8.0),
            (Workload::Rects, Self::Parry) => Some(2.0),
            (Workload::Rects | Workload::RectsAll, Self::Embree | Self::EmbreeRobust) => Some(1.0),
            (Workload::Moving, Self::Parry) => Some(1.0),
            (Workload::Mesh, Self::Obvhs) => Some(1.0),
            (Workload::Mesh | Workload::MeshAny, Self::EmbreeRobust) => Some(1.0),
            (Workload::MeshBuild, Self::EmbreeRobust) => Some(1.0 / 1.5),
            _ => None,
        }
    }
}
