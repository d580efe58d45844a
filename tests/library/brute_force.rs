//! Every shape against every ray in f64, sharing no code with the library.

use std::array::from_fn;

use planecast::{Collider, Geometry, Query, Ray, Rect, Scene, Shape, ShapeId, Sort, Transform};

type Vector = [f64; 3];

/// A ray that comes this close to changing its answer is left out of the comparison.
const MARGIN: f64 = 2e-3;

#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub shape: ShapeId,
    pub primitive: u32,
    pub t: f64,
    pub uv: [f64; 2],
    pub front: bool,
    order: i32,
}

/// The ray is too close to an edge, a tie or a graze for f32 to be held to one answer.
pub struct TooClose;

fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

fn minus(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[i] - b[i])
}

/// The ray's origin and direction in a shape's own space.
fn localize(ray: &Ray, transform: &Transform, scale: [f32; 3]) -> [Vector; 2] {
    let [x, y, z, w] = transform.rotation().map(f64::from);
    let (axis, norm) = ([-x, -y, -z], x * x + y * y + z * z + w * w);
    let origin = minus(ray.origin().map(f64::from), transform.position().map(f64::from));
    [origin, ray.direction().map(f64::from)].map(|v| {
        let (once, twice) = (cross(axis, v), cross(axis, cross(axis, v)));
        from_fn(|i| (v[i] + 2.0 * (w * once[i] + twice[i]) / norm) / f64::from(scale[i]))
    })
}

/// Whether all of `slacks` are positive.
fn all_positive(slacks: &[f64]) -> Result<bool, TooClose> {
    let least = slacks.iter().copied().fold(f64::INFINITY, f64::min);
    if least.abs() < MARGIN { Err(TooClose) } else { Ok(least > 0.0) }
}

/// t, uv and whether the front is met.
type Crossing = (f64, [f64; 2], bool);

fn accept(crossing: Crossing, slacks: &[f64], cosine: f64) -> Result<Option<Crossing>, TooClose> {
    match all_positive(slacks)? {
        true if cosine.abs() < 0.02 => Err(TooClose),
        inside => Ok(inside.then_some(crossing)),
    }
}

fn cross_rect(ray: &Ray, rect: &Rect, padding: [f32; 4]) -> Result<Option<Crossing>, TooClose> {
    let [sx, sy, _] = rect.transform().scale();
    let [origin, direction] = localize(ray, &rect.transform(), [sx, sy, 1.0]);
    let t = -origin[2] / direction[2];
    let uv: [f64; 2] = from_fn(|i| origin[i] + t * direction[i]);
    let from_corner = |i: usize| uv[i] + f64::from(rect.pivot()[i] * rect.size()[i]);
    let low = |i: usize| from_corner(i) - f64::from(padding[i]);
    let high = |i: usize| f64::from(rect.size()[i] - padding[i + 2]) - from_corner(i);
    accept((t, uv, direction[2] > 0.0), &[t, low(0), low(1), high(0), high(1)], direction[2])
}

fn cross_triangle(
    [origin, direction]: [Vector; 2],
    [a, b, c]: [Vector; 3],
) -> Result<Option<Crossing>, TooClose> {
    let (ab, ac, offset) = (minus(b, a), minus(c, a), minus(origin, a));
    let (normal, moment) = (cross(ab, ac), cross(offset, direction));
    let facing = -dot(direction, normal);
    let (t, u, v) =
        (dot(offset, normal) / facing, dot(ac, moment) / facing, -dot(ab, moment) / facing);
    let cosine = facing / (dot(normal, normal) * dot(direction, direction)).sqrt();
    accept((t, [u, v], facing > 0.0), &[t, u, v, 1.0 - u - v], cosine)
}

/// By face on a box, and otherwise the entry and the exit. It searches the distance to the surface.
fn cross_collider(
    [origin, direction]: [Vector; 2],
    collider: &Collider,
) -> Result<Vec<Option<Crossing>>, TooClose> {
    let beyond = |t: f64| {
        let at: Vector = from_fn(|i| origin[i] + t * direction[i]);
        let round = |radius: f32, height: f32| {
            let y = (at[1].abs() - f64::from(height / 2.0 - radius).max(0.0)).max(0.0);
            vec![at[0].hypot(y).hypot(at[2]) - f64::from(radius)]
        };
        match *collider {
            Collider::Sphere { radius } => round(radius, 0.0),
            Collider::Capsule { radius, height } => round(radius, height),
            Collider::Box { size } => (0..6)
                .map(|face| [-1.0, 1.0][face % 2] * at[face / 2] - f64::from(size[face / 2]) / 2.0)
                .collect(),
            other => panic!("unknown collider {other:?}"),
        }
    };
    let distance = |t: f64| beyond(t).into_iter().fold(f64::MIN, f64::max);
    let bisect = |[mut no, mut yes]: [f64; 2], test: &dyn Fn(f64) -> bool| {
        for _ in 0..32 {
            let middle = no.midpoint(yes);
            (no, yes) = if test(middle) { (no, middle) } else { (middle, yes) };
        }
        yes
    };
    let (deepest, mut crossings) =
        (bisect([-99.0, 99.0], &|t| distance(t + 1e-6) > distance(t)), vec![None; 6]);
    if all_positive(&[-distance(deepest)])? {
        for (end, outside) in [-99.0, 99.0].into_iter().enumerate() {
            let t = bisect([outside, deepest], &|t| distance(t) < 0.0);
            let sides = beyond(t);
            let place = match (0..sides.len())
                .filter(|&face| sides[face] > -MARGIN)
                .collect::<Vec<_>>()[..]
            {
                _ if sides.len() == 1 => end,
                [face] => face,
                _ => return Err(TooClose),
            };
            crossings[place] = accept((t, [0.0; 2], end == 0), &[t], 1.0)?;
        }
    }
    Ok(crossings)
}

fn crossings(scene: &Scene, shape: &Shape, ray: &Ray) -> Result<Vec<Option<Crossing>>, TooClose> {
    match shape.geometry() {
        Geometry::Plane(plane) => {
            let normal = plane.normal().map(f64::from);
            let cosine = dot(ray.direction().map(f64::from), normal);
            let t =
                -(dot(ray.origin().map(f64::from), normal) + f64::from(plane.distance())) / cosine;
            Ok(vec![accept((t, [0.0; 2], cosine < 0.0), &[t], cosine)?])
        }
        Geometry::Rect(rect) => {
            let mut crossing = cross_rect(ray, rect, rect.padding())?;
            let mut clip = shape.clip();
            while let Some(shape) = clip.filter(|_| crossing.is_some()).and_then(|id| scene.get(id))
            {
                let Geometry::Rect(rect) = shape.geometry() else {
                    panic!("a clip is a rectangle")
                };
                crossing = cross_rect(ray, rect, [0.0; 4])?.and(crossing);
                clip = shape.clip();
            }
            Ok(vec![crossing])
        }
        Geometry::Mesh(mesh, transform) => {
            let local = localize(ray, transform, transform.scale());
            let corner = |index: u32| mesh.vertices()[index as usize].map(f64::from);
            mesh.triangles()
                .iter()
                .map(|triangle| cross_triangle(local, triangle.map(corner)))
                .collect()
        }
        Geometry::Collider(collider, transform) => {
            cross_collider(localize(ray, transform, transform.scale()), collider)
        }
        other => panic!("unknown geometry {other:?}"),
    }
}

/// Every hit that the query takes, sorted, whatever its `max_hits`.
pub fn all_hits(scene: &Scene, query: &Query, ray: &Ray) -> Result<Vec<Expected>, TooClose> {
    let mut hits = Vec::new();
    for (id, shape) in scene.iter().filter(|(_, shape)| shape.layers() & query.mask() != 0) {
        for (primitive, crossing) in (0..).zip(crossings(scene, shape, ray)?) {
            let Some((t, uv, front)) = crossing else { continue };
            let is_round = matches!(
                shape.geometry(),
                Geometry::Collider(Collider::Sphere { .. } | Collider::Capsule { .. }, _)
            );
            let primitive = if is_round { 0 } else { primitive };
            let in_range =
                all_positive(&[t - f64::from(query.t_min()), f64::from(query.t_max()) - t])?;
            if in_range && (front || !query.cull_back() || shape.is_two_sided()) {
                hits.push(Expected { shape: id, primitive, t, uv, front, order: shape.order() });
            }
        }
    }
    // Both sorts are stable, and the hits are already in order of id.
    hits.sort_by(|a, b| a.t.total_cmp(&b.t).then(b.order.cmp(&a.order)));
    if hits.windows(2).any(|pair| pair[0].t != pair[1].t && pair[1].t - pair[0].t < MARGIN) {
        return Err(TooClose);
    }
    if query.sort() == Sort::Draw {
        hits.sort_by_key(|hit| std::cmp::Reverse(hit.order));
    }
    Ok(hits)
}
