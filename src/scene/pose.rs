//! A placed collider as rays meet it: the way from the world into its own space.
//!
//! The way has two legs. The first undoes a stretch along axes that are at right angles, so it does
//! not magnify rounding however flat the collider is. The second is a pure rotation, which rays take
//! only once they have been brought near. It is the identity unless a shear makes it needed.

use std::array::from_fn;

use crate::geometry::double::{self, Vector, widen};
use crate::geometry::matrix::{self, Matrix};
use crate::geometry::{Collider, Transform};

/// A flattened collider is given this share of its length as a thickness, so that it has an inside.
const LEAST_THICKNESS: f64 = 1.0 / (1u64 << 60) as f64;
/// Nor is it thinner than this, so that the inverse fits in f32.
const LEAST_LENGTH: f64 = 1.0 / (1u128 << 100) as f64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub position: Vector,
    /// The rows of the first leg, which takes offsets from the position.
    pub rows: [Vector; 3],
    /// The rows of the second.
    pub axes: [Vector; 3],
    /// [`Collider::extents`] at the end of the way, where the collider's size is about 1.
    pub extents: Vector,
    /// Half the size of the box around it in the world.
    pub reach: Vector,
}

impl Pose {
    /// `None` if it has no area, so that nothing can hit it. Both must have passed their checks.
    #[inline]
    pub fn new(collider: &Collider, transform: &Transform) -> Option<Self> {
        let (placed, extents @ [radius, shaft, _]) = (transform.columns(), collider.extents());
        let units = match collider.is_box() {
            true => extents.map(power_of_two_below),
            false if radius == 0.0 => return None,
            false => [power_of_two_below(radius + shaft); 3],
        };
        let (mut columns, mut turn) =
            (from_fn(|i| double::scale(placed[i], units[i])), matrix::IDENTITY);
        if transform.is_matrix() && !matrix::has_good_inverse(&matrix::unit_columns(&columns)) {
            turn = square_up(&mut columns);
        }
        thicken(&mut columns, transform)?;
        Some(Self {
            position: widen(transform.position()),
            rows: matrix::inverse_rows(&columns),
            axes: from_fn(|i| turn.map(|column| column[i])),
            extents: from_fn(|i| if units[i] == 0.0 { 1.0 } else { extents[i] / units[i] }),
            reach: from_fn(|i| collider.reach(placed.map(|column| column[i]))),
        })
    }
}

/// Scaling by it rounds nothing, so round sizes give round distances.
fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

/// Mixes the columns by a rotation until they are at right angles, and returns that rotation. This
/// is Hestenes' one-sided Jacobi method for the singular value decomposition.
fn square_up(columns: &mut Matrix) -> Matrix {
    let mut turn = matrix::IDENTITY;
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(36) {
        let [ii, jj, ij] =
            [(i, i), (j, j), (i, j)].map(|(a, b)| double::dot(columns[a], columns[b]));
        if ij * ij <= 1e-6 * ii * jj {
            continue;
        }
        let (sin, cos) = (0.5 * (2.0 * ij / (ii - jj)).atan()).sin_cos();
        for m in [&mut *columns, &mut turn] {
            let (a, b) = (m[i], m[j]);
            (m[i], m[j]) =
                (from_fn(|k| cos * a[k] + sin * b[k]), from_fn(|k| cos * b[k] - sin * a[k]));
        }
    }
    turn
}

/// `None` if more than one column is too short.
#[inline]
fn thicken(columns: &mut Matrix, transform: &Transform) -> Option<()> {
    let squares: Vector = from_fn(|i| double::dot(columns[i], columns[i]));
    let longest = squares[0].max(squares[1]).max(squares[2]);
    let least = (longest * LEAST_THICKNESS * LEAST_THICKNESS).max(LEAST_LENGTH * LEAST_LENGTH);
    if squares.iter().any(|&it| it < least) {
        *columns = thickened(*columns, squares, least, transform)?;
    }
    Some(())
}

#[cold]
fn thickened(
    mut columns: Matrix,
    squares: Vector,
    least: f64,
    transform: &Transform,
) -> Option<Matrix> {
    let mut thin = (0..3).filter(|&i| squares[i] < least);
    let axis = thin.next()?;
    let normal = matrix::cofactors(&columns)[axis];
    let side = if transform.is_mirrored() { -1.0 } else { 1.0 };
    columns[axis] = double::scale(normal, side * least.sqrt() / double::length(normal));
    thin.next().is_none().then_some(columns)
}
