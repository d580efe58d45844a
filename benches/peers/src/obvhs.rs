//! obvhs: both of its trees, over triangles stored in leaf order with their edges precomputed.

use std::sync::Arc;
use std::time::Duration;

use obvhs::BvhBuildParams;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::{Ray, RayHit};
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;

use crate::input::Input;
use crate::timing::Entrant;
use crate::trial::{Found, Trial, ray_by_ray};

/// The second splits long triangles, which does not always pay.
const BUILDS: [(&str, BvhBuildParams); 2] =
    [("medium", BvhBuildParams::medium_build()), ("very slow", BvhBuildParams::very_slow_build())];

pub fn entrants(input: &Input) -> Vec<Entrant<'static>> {
    let convert = |ray: &planecast::Ray| Ray::new_inf(ray.origin().into(), ray.direction().into());
    let rays: Arc<[Ray]> = input.rays.iter().map(convert).collect();
    let convert = |(index, [a, b, c]): (u32, [[f32; 3]; 3])| {
        (index, Triangle { v0: a.into(), v1: b.into(), v2: c.into() })
    };
    let (indices, triangles): (Vec<_>, Vec<_>) =
        input.surfaces.triangles().into_iter().map(convert).unzip();
    let leaves = |order: &[u32]| -> Leaves {
        order
            .iter()
            .map(|&i| (indices[i as usize], RtTriangle::from(&triangles[i as usize])))
            .unzip()
    };

    let (mut entrants, mut build_time) = (Vec::new(), Duration::ZERO);
    for (name, build) in BUILDS {
        let bvh = build_cwbvh_from_tris(&triangles, build, &mut build_time);
        let wide = trial(rays.clone(), leaves(&bvh.primitive_indices), move |ray, hit, leaves| {
            bvh.ray_traverse(ray, hit, |ray, leaf| leaves[leaf].intersect(ray))
        });
        entrants.push(Entrant::new(format!("CWBVH, {name} build"), wide));

        let bvh = build_bvh2_from_tris(&triangles, build, &mut build_time);
        let binary =
            trial(rays.clone(), leaves(&bvh.primitive_indices), move |ray, hit, leaves| {
                bvh.ray_traverse(ray, hit, |ray, leaf| leaves[leaf].intersect(ray))
            });
        entrants.push(Entrant::new(format!("BVH2, {name} build"), binary));
    }
    entrants
}

/// Each leaf's surface and triangle.
type Leaves = (Vec<u32>, Vec<RtTriangle>);

fn trial(
    rays: Arc<[Ray]>,
    (indices, triangles): Leaves,
    traverse: impl Fn(Ray, &mut RayHit, &[RtTriangle]) -> bool + Sync,
) -> impl Trial {
    ray_by_ray(rays, move |ray| {
        let mut hit = RayHit::none();
        match traverse(*ray, &mut hit, &triangles) {
            true => Found { t: hit.t, index: indices[hit.primitive_id as usize] },
            false => Found::MISS,
        }
    })
}
