//! What each triangle of a mesh means to an inside test or an exposure. It is worked out when one first asks.
//!
//! | Step | File |
//! |---|---|
//! | Equal positions are welded, and one of each repeated face is kept | `faces.rs` |
//! | Faces are joined across their edges, and turned to agree | `patches.rs`, `joining.rs` |
//! | Where solids touch and their windings disagree, rays turn them | `parity.rs`, `survey.rs` |
//! | Those that close up are solids, and a solid within another is a cavity | `nesting.rs` |
//!
//! It uses one thread, so a thread that waits for it cannot be one that it needs.

mod faces;
mod joining;
mod nesting;
mod parity;
mod patches;
mod survey;

use super::Listed;
use crate::geometry::ballot::Openness;
use faces::Faces;

/// What a shell is to the points around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A repeated face, one with no area, or a wall between two solids.
    None = 0,
    Solid = 1,
    Cavity = 2,
    /// It has holes, so only a [vote](crate::geometry::ballot) can say what it encloses.
    Open = 3,
}

/// A triangle's [`Role`] times two, plus one if its front faces into its shell. Twin of the codes in
/// `shaders/shells.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Part(pub u8);

impl Part {
    pub const COLLIDER: Self = Self::new(Role::Solid, false);

    const fn new(role: Role, is_flipped: bool) -> Self {
        Self(2 * role as u8 + is_flipped as u8)
    }

    #[inline]
    pub fn role(self) -> Role {
        [Role::None, Role::Solid, Role::Cavity, Role::Open][usize::from(self.0 / 2 % 4)]
    }

    #[inline]
    pub fn is_flipped(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Shells {
    /// One for each triangle, or none if all are `usual`.
    parts: Box<[Part]>,
    usual: Part,
    pub openness: Openness,
    /// Whether it is one shell, closed by its indices alone, which no deformation changes.
    pub(super) is_lasting: bool,
}

impl Shells {
    pub(super) fn new(mesh: &Listed) -> Self {
        let mut faces = Faces::new(mesh);
        let mut shells = joining::join(&mut faces);
        parity::close_even_shells(mesh, &mut faces, &mut shells);
        if shells.len() > 1 && shells.iter().any(|it| it.role == Role::Solid) {
            nesting::find_cavities(mesh, &faces, &mut shells);
        }
        let mut parts = vec![Part::default(); mesh.triangles.len()];
        for face in &faces.list {
            parts[face.triangle as usize] =
                Part::new(shells[face.shell as usize].role, face.is_flipped());
        }

        let usual = parts.first().copied().unwrap_or_default();
        let is_uniform = parts.iter().all(|&part| part == usual);
        Self {
            parts: if is_uniform { Box::default() } else { parts.into() },
            usual,
            openness: shells.iter().map(joining::Shell::openness).max().unwrap_or_default(),
            is_lasting: is_uniform
                && usual.role() == Role::Solid
                && shells.len() == 1
                && !faces.are_welded,
        }
    }

    /// Those of a heightfield.
    pub(super) fn terrain() -> Self {
        Self { usual: Part::new(Role::Open, false), openness: Openness::Terrain, ..Self::default() }
    }

    #[inline]
    pub fn part(&self, triangle: u32) -> Part {
        self.parts.get(triangle as usize).copied().unwrap_or(self.usual)
    }
}
