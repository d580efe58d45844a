//! 3 × 3 matrices in f64, as their columns.

use std::array::from_fn;

use super::double::{Vector, add, cross, dot, length, scale};

pub type Matrix = [Vector; 3];

pub const IDENTITY: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// Unit columns that were rounded to f32 may span this much area or volume by rounding alone.
pub const ROUNDING: f64 = 1.0 / (1 << 22) as f64;

/// Taking a ray through the inverse magnifies its rounding by about the reciprocal of the volume
/// between the matrix's `unit` columns.
pub fn has_good_inverse(unit: &Matrix) -> bool {
    determinant(unit).abs() >= 1.0 / 64.0
}

/// The inverse transpose times the determinant. It takes normals along, even if singular.
pub fn cofactors(m: &Matrix) -> Matrix {
    from_fn(|i| cross(m[(i + 1) % 3], m[(i + 2) % 3]))
}

pub fn determinant(m: &Matrix) -> f64 {
    dot(m[0], cross(m[1], m[2]))
}

/// The rows of the inverse. They are not finite if there is none.
pub fn inverse_rows(m: &Matrix) -> [Vector; 3] {
    let determinant = determinant(m);
    cofactors(m).map(|row| row.map(|value| value / determinant))
}

/// Each column at length 1, or 0 if it is so short that f32 cannot hold its reciprocal.
pub fn unit_columns(m: &Matrix) -> Matrix {
    m.map(|column| match length(column).recip() {
        factor if (factor as f32).is_finite() => scale(column, factor),
        _ => [0.0; 3],
    })
}

pub fn mirrors(columns: &Matrix) -> bool {
    determinant(&unit_columns(columns)) < -ROUNDING
}

/// The axes of a quaternion, which is normalised.
#[inline]
pub fn axes_of([x, y, z, w]: [f64; 4]) -> Matrix {
    // Dividing last, with no square root, keeps quarter turns exact.
    let norm = (x * x + y * y) + (z * z + w * w);
    let twice = |value: f64| 2.0 * value / norm;
    [
        [1.0 - twice(y * y + z * z), twice(x * y + w * z), twice(x * z - w * y)],
        [twice(x * y - w * z), 1.0 - twice(x * x + z * z), twice(y * z + w * x)],
        [twice(x * z + w * y), twice(y * z - w * x), 1.0 - twice(x * x + y * y)],
    ]
}

/// The nearest rotation, and the scale along its axes, which is negative in x if `m` mirrors.
pub fn nearest_parts(m @ &[x, y, z]: &Matrix) -> ([f64; 4], Vector) {
    let rotation = nearest_rotation(&[scale(x, if mirrors(m) { -1.0 } else { 1.0 }), y, z]);
    let axes = axes_of(rotation);
    (rotation, from_fn(|i| dot(axes[i], m[i])))
}

/// The quaternion of the rotation that is nearest to `m`, which must not mirror.
fn nearest_rotation(m: &Matrix) -> [f64; 4] {
    // Newton's iteration for the polar decomposition, with Higham's scaling.
    let mut rotation = filled_out(m);
    for _ in 0..12 {
        let inverse = cofactors(&rotation).map(|it| scale(it, determinant(&rotation).recip()));
        let balance = (norm(&inverse) / norm(&rotation)).sqrt();
        rotation =
            from_fn(|i| add(scale(rotation[i], 0.5 * balance), scale(inverse[i], 0.5 / balance)));
    }
    quaternion(&rotation)
}

fn norm(m: &Matrix) -> f64 {
    length(m.map(length))
}

/// `m` with something added along each direction that it flattens, so that it has an inverse.
fn filled_out(m: &Matrix) -> Matrix {
    let unit = unit_columns(m);
    if determinant(&unit) > ROUNDING {
        return *m;
    }
    if norm(&unit) == 0.0 {
        return IDENTITY;
    }
    let mut m = m.map(|column| scale(column, norm(m).recip()));
    if norm(&cofactors(&m)) <= ROUNDING {
        // It maps everything onto one line. The shortest column can best spare a direction.
        let [shortest, longest] = [1.0, -1.0].map(|sign| least(m.map(|it| sign * length(it))));
        let spare = if shortest == longest { (longest + 1) % 3 } else { shortest };
        let aside = cross(m[longest], IDENTITY[least(m[longest].map(f64::abs))]);
        m[spare] = add(m[spare], aside);
    }
    // The cofactors of a matrix of rank 2 take the direction that it loses to the one that it lacks.
    let missing = cofactors(&m);
    from_fn(|i| add(m[i], scale(missing[i], norm(&missing).recip())))
}

fn least(v: Vector) -> usize {
    (1..3).fold(0, |best, i| if v[i] < v[best] { i } else { best })
}

/// Shepperd's method: the row of q qᵀ with the largest diagonal is the best multiple of q.
fn quaternion([x, y, z]: &Matrix) -> [f64; 4] {
    let rows = [
        [1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]],
        [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
        [x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]],
        [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]],
    ];
    let best = (0..3).fold(3, |best, i| if rows[i][i] > rows[best][best] { i } else { best });
    let size = 2.0 * rows[best][best].sqrt().copysign(rows[best][3]);
    rows[best].map(|value| value / size)
}
