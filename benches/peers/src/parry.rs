//! parry3d: its `TriMesh`, and its `Bvh` over its own shapes with no dynamic dispatch.

use std::sync::Arc;

use parry3d::bounding_volume::Aabb;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{CompositeShapeRef, Cuboid, TriMesh, Triangle};

use crate::error::Result;
use crate::input::Input;
use crate::surfaces::Surfaces;
use crate::timing::Entrant;
use crate::trial::{Found, Trial, ray_by_ray};

pub const STRATEGIES: [(&str, BvhBuildStrategy); 2] =
    [("binned", BvhBuildStrategy::Binned), ("PLOC", BvhBuildStrategy::Ploc)];

pub fn entrants(input: &Input) -> Result<Vec<Entrant<'static>>> {
    let convert = |ray: &planecast::Ray| Ray::new(ray.origin().into(), ray.direction().into());
    let rays: Arc<[Ray]> = input.rays.iter().map(convert).collect();
    let mut entrants = Vec::new();
    if let Surfaces::Mesh(mesh) = &input.surfaces {
        let vertices = mesh.vertices().iter().copied().map(Vector::from).collect();
        let mesh = TriMesh::new(vertices, mesh.triangles().to_vec())?;
        let cast = move |ray: &Ray| {
            let hit = CompositeShapeRef(&mesh).cast_local_ray(ray, f32::MAX, true);
            hit.map_or(Found::MISS, |(index, t)| Found { t, index })
        };
        entrants.push(Entrant::new("TriMesh", ray_by_ray(rays.clone(), cast)));
    }
    for (name, strategy) in STRATEGIES {
        let trial = triangles(&input.surfaces, strategy, rays.clone());
        entrants.push(Entrant::new(format!("{name} Bvh of triangles"), trial));
        if let Surfaces::Rects(rects) = &input.surfaces {
            let trial = flat_cuboids(rects, strategy, rays.clone());
            entrants.push(Entrant::new(format!("{name} Bvh of flat cuboids"), trial));
        }
    }
    Ok(entrants)
}

fn triangles(
    surfaces: &Surfaces,
    strategy: BvhBuildStrategy,
    rays: Arc<[Ray]>,
) -> impl Trial + use<> {
    let convert = |(index, [a, b, c]): (u32, [[f32; 3]; 3])| {
        (index, Triangle::new(a.into(), b.into(), c.into()))
    };
    let (indices, triangles): (Vec<_>, Vec<_>) =
        surfaces.triangles().into_iter().map(convert).unzip();
    let boxes: Vec<Aabb> = triangles.iter().map(Triangle::local_aabb).collect();
    let bvh = Bvh::from_leaves(strategy, &boxes);
    ray_by_ray(rays, move |ray| {
        let test = |leaf, best| triangles[leaf as usize].cast_local_ray(ray, best, true);
        let hit = bvh.cast_ray(ray, f32::MAX, test);
        hit.map_or(Found::MISS, |(leaf, t)| Found { t, index: indices[leaf as usize] })
    })
}

fn flat_cuboids(
    rects: &[planecast::Rect],
    strategy: BvhBuildStrategy,
    rays: Arc<[Ray]>,
) -> impl Trial + use<> {
    let convert = |rect: &planecast::Rect| {
        let ([width, height], transform) = (rect.size(), rect.transform());
        let rotation = Rotation::from_array(transform.rotation());
        let pose = Pose::from_parts(transform.position().into(), rotation);
        (pose, Cuboid::new(Vector::new(width, height, 0.0) / 2.0))
    };
    let cuboids: Vec<_> = rects.iter().map(convert).collect();
    let boxes: Vec<Aabb> = cuboids.iter().map(|(pose, cuboid)| cuboid.aabb(pose)).collect();
    let bvh = Bvh::from_leaves(strategy, &boxes);
    ray_by_ray(rays, move |ray| {
        let hit = bvh.cast_ray(ray, f32::MAX, |leaf, best| {
            let (pose, cuboid) = &cuboids[leaf as usize];
            cuboid.cast_ray(pose, ray, best, true)
        });
        hit.map_or(Found::MISS, |(index, t)| Found { t, index })
    })
}
