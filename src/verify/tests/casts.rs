//! The ways of casting that the tests put before the reference.

use std::array::from_fn;
use std::iter::successors;

use super::device::Device;
use crate::cpu::Method;
use crate::cpu::scene::SceneCast;
use crate::geometry::double::narrow;
use crate::geometry::{Crossing, Ray, Rays, ShearedRay, Transform, WorldRect};
use crate::job::{All, Any, Nearest, QueryKind};
use crate::scene::{Geometry, Hit, HitLists, Instance, Mesh, Query, Scene, Shape};
use crate::verify::{Reference, Report};

/// The answers to all three kinds of query.
#[derive(Clone)]
pub struct Results {
    pub nearest: Vec<Hit>,
    pub any: Vec<bool>,
    pub all: HitLists,
}

pub type Cast = fn(&Scene, &Query, Rays<'_>) -> Results;

impl Results {
    /// The answers that follow from each ray's whole list.
    pub fn from_lists(query: &Query, lists: impl IntoIterator<Item = Vec<Hit>>) -> Self {
        let mut results = Self { nearest: vec![], any: vec![], all: HitLists::new() };
        for hits in lists {
            results.nearest.push(hits.first().copied().unwrap_or(Hit::MISS));
            results.any.push(!hits.is_empty());
            let kept = hits.len().min(query.max_hits().unwrap_or(u32::MAX) as usize);
            results.all.push(&hits[..kept], kept < hits.len());
        }
        results
    }

    /// The reports on nearest, any and all.
    pub fn reports(&self, reference: &Reference, query: &Query, rays: Rays<'_>) -> [Report; 3] {
        [
            reference.nearest(query, rays, &self.nearest),
            reference.any(query, rays, &self.any),
            reference.all(query, rays, &self.all),
        ]
    }
}

pub fn on_the_cpu(scene: &Scene, query: &Query, rays: Rays<'_>) -> Results {
    let cast = SceneCast::new(scene, query, Method::Simd);
    let (nearest, any) = (vec![Hit::MISS; rays.len()], vec![false; rays.len()]);
    let mut results = Results { nearest, any, all: HitLists::new() };
    Nearest::cast(&cast, rays, &mut results.nearest).unwrap();
    Any::cast(&cast, rays, &mut results.any).unwrap();
    All::cast(&cast, rays, &mut results.all).unwrap();
    results
}

#[cfg(own_device)]
pub fn on_the_gpu(scene: &Scene, query: &Query, rays: Rays<'_>) -> Results {
    use crate::{Backend, Cast, Caster};
    static CASTER: std::sync::LazyLock<Caster> =
        std::sync::LazyLock::new(|| Caster::builder().backend(Backend::Gpu).build().unwrap());
    fn unaided<T>(cast: crate::Result<Cast<T>>) -> T {
        let cast = cast.unwrap();
        assert_eq!(cast.run().unfinished_rays(), 0);
        cast.into_inner()
    }
    Results {
        nearest: unaided(CASTER.nearest(scene, query, rays)),
        any: unaided(CASTER.any(scene, query, rays)),
        all: unaided(CASTER.all(scene, query, rays)),
    }
}

/// The CPU, and the GPU if it is compiled in.
pub const BACKENDS: &[Cast] = &[
    on_the_cpu,
    #[cfg(own_device)]
    on_the_gpu,
];

/// Tests every shape, with no boxes, on another emulated device for each ray.
///
/// It emulates the crossings alone, so the query must be `touching`. The CPU's near misses stand in where
/// a ray would slip past an edge.
pub fn on_devices(scene: &Scene, query: &Query, rays: Rays<'_>) -> Results {
    let whole = query.with_max_hits(u32::MAX);
    let cpu = on_the_cpu(scene, &whole, rays);
    let list = |index: usize| {
        let mut device = Device::new(index as u64);
        let (ray, t_max) = device.ray(&rays, index);
        let range = query.t_min()..=query.t_max().min(t_max).min(f32::MAX);
        let mut hits = Vec::new();
        for (id, shape) in scene.iter().filter(|(_, shape)| shape.layers() & query.mask() != 0) {
            for (primitive, crossing) in crossings(&device, scene, shape, &ray) {
                if range.contains(&crossing.t)
                    && (crossing.front || !query.cull_back() || shape.is_two_sided())
                {
                    hits.push(Hit::from_crossing(id.index(), shape.order(), primitive, crossing));
                }
            }
        }
        hits.sort_by(|a, b| query.sort().compare(a, b));
        if hits.is_empty() { cpu.all[index].to_vec() } else { hits }
    };
    let mut results = Results::from_lists(query, (0..rays.len()).map(list));
    for (own, cpu) in results.nearest.iter_mut().zip(cpu.nearest) {
        let is_another = (own.shape, own.primitive) != (cpu.shape, cpu.primitive);
        if is_another && cpu.is_hit() && query.sort().compare(&cpu.lagged(), own).is_lt() {
            *own = cpu;
        }
    }
    results
}

fn crossings(device: &Device, scene: &Scene, shape: &Shape, ray: &Ray) -> Vec<(u32, Crossing)> {
    let crossing = match shape.geometry() {
        _ if !ray.is_valid() => None,
        Geometry::Mesh(mesh, transform) => return cross_mesh(device.clone(), mesh, transform, ray),
        Geometry::Heightfield(..) => unreachable!("its triangles are tested as a mesh's are"),
        Geometry::Collider(collider, transform) => {
            let ends = super::colliders::cross(&mut device.clone(), collider, transform, ray);
            return ends.into_iter().flatten().collect();
        }
        Geometry::Plane(plane) => {
            let crossing = device.clone().cross_plane(plane, ray).filter(|&(t, _)| t > 0.0);
            crossing.map(|(t, front)| Crossing { t, uv: [0.0; 2], front })
        }
        Geometry::Rect(_) => {
            let chain = successors(Some(shape), |shape| scene.get(shape.clip()?));
            let mut found = chain.enumerate().map(|(link, shape)| {
                let Geometry::Rect(rect) = shape.geometry() else { return None };
                let rect = WorldRect::new(rect);
                let edges = if link == 0 { rect.padded } else { rect.unpadded };
                cross_rect(device.clone(), &rect, edges, ray)
            });
            found.next().flatten().filter(|_| found.all(|clip| clip.is_some()))
        }
    };
    crossing.map(|crossing| (0, crossing)).into_iter().collect()
}

fn cross_rect(
    mut device: Device,
    rect: &WorldRect,
    edges: [f32; 4],
    ray: &Ray,
) -> Option<Crossing> {
    let (t, front) = device.cross_plane(&rect.plane, ray)?;
    let point = from_fn(|i| device.dot([ray.origin()[i], ray.direction()[i]], [1.0, t]));
    let along = rect.axes.map(|[x, y, z, _]| device.dot(point, [x, y, z]));
    let uv = from_fn(|i| {
        let offset = device.sub(along[i], rect.axes[i][3]);
        device.mul(offset, rect.unscale[i])
    });
    let inside = (0..2).all(|i| (edges[i]..edges[i + 2]).contains(&along[i]));
    (inside && t >= 0.0).then_some(Crossing { t: t.abs(), uv, front })
}

fn cross_mesh(
    mut device: Device,
    mesh: &Mesh,
    transform: &Transform,
    ray: &Ray,
) -> Vec<(u32, Crossing)> {
    let Some(instance) = Instance::new(mesh, transform).unwrap() else { return Vec::new() };
    let (mesh, rows) = (instance.baked.as_ref().unwrap_or(mesh), instance.inverse_rows.map(narrow));
    let offset = from_fn(|i| device.sub(ray.origin()[i], instance.position[i] as f32));
    let [origin, direction] = [offset, ray.direction()].map(|v| rows.map(|row| device.dot(row, v)));
    let mut ray = ShearedRay::new(&Ray::from_raw(origin, direction));
    ray.slope = from_fn(|i| device.div(direction[ray.axes[i]], ray.speed));

    let shear = |vertex: &[f32; 3]| {
        let (mut device, vertex) = (device.clone(), crate::vector::sub(*vertex, mesh.0.centre()));
        let [x, y, depth] = from_fn(|i| device.sub(vertex[ray.axes[i]], ray.origin[i]));
        let [x, y] = from_fn(|i| device.dot([[x, y][i], depth], [1.0, -ray.slope[i]]));
        [x, y, depth]
    };
    let sheared: Vec<_> = mesh.vertices().iter().map(shear).collect();
    let cross = |(index, triangle): (u32, &[u32; 3])| {
        let corners = triangle.map(|vertex| sheared[vertex as usize]);
        let given = triangle.map(|vertex| {
            let vertex = crate::vector::sub(mesh.vertices()[vertex as usize], mesh.0.centre());
            ray.axes.map(|axis| vertex[axis])
        });
        let side = Some(ShearedRay::side(&corners)).filter(|&side| side != 0)?;
        let exact = ray.crossing_on(side, corners, given)?;
        Some((index, in_plain_f32(&mut device, corners, ray.speed, exact).unwrap_or(exact)))
    };
    (0..).zip(mesh.triangles()).filter_map(cross).collect()
}

/// The crossing from rounded edge functions, if each is well clear of zero.
fn in_plain_f32(
    device: &mut Device,
    [a, b, c]: [[f32; 3]; 3],
    speed: f32,
    exact: Crossing,
) -> Option<Crossing> {
    let mut weight = |from: [f32; 3], to: [f32; 3]| {
        let area = device.dot([from[0], -from[1]], [to[1], to[0]]);
        (area.abs() > 1e-6 * ((from[0] * to[1]).abs() + (from[1] * to[0]).abs())).then_some(area)
    };
    let weights = [weight(b, c)?, weight(c, a)?, weight(a, b)?];
    let area = device.dot(weights, [1.0; 3]);
    let [u, v] = from_fn(|i| device.div(weights[i + 1], area));
    let rises = [a[2], device.sub(b[2], a[2]), device.sub(c[2], a[2])];
    let depth = device.dot([1.0, u, v], rises);
    Some(Crossing { t: device.div(depth, speed).max(0.0), uv: [u, v], ..exact })
}
