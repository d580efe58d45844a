//! Rays that overflow the short stack.

use super::scenes::{scene_of, strip};
use super::{all, any, nearest, open, run};
use crate::gpu::pace::Pace;
use crate::job::{Count, QueryKind, Sums};
use crate::kernel::Stack;
use crate::{FanDirections, FanOrigin, Mesh, Query, Rays, Transform};

#[test]
fn a_ray_that_overflows_is_cast_again_on_the_device_and_later_ones_start_with_the_full_stack() {
    // The rays enter every box, so each level of the trees leaves three links on the stack.
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    let triangles = (0..256).flat_map(|z| corners.map(|[x, y]| [x, y, z as f32 / 1024.0]));
    let pile = Mesh::new(triangles, (0..256).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap();
    let pile = pile.placed(Transform::at([0.0, 0.0, 0.5]));
    let scene = scene_of((1..5000).map(|z| strip(1, z)).chain([pile]));
    let origins = [0.125, 0.25, 9.0].map(|x| FanOrigin::at([x, 0.5, 0.0]));
    let directions = FanDirections::new([[0.0, 0.0, 1.0]]).unwrap();
    let (gpu, rays, query) = (open(), Rays::fan(&origins, &directions).unwrap(), Query::new());

    let overflows = |answers_agree: bool| {
        assert!(answers_agree);
        assert_eq!(std::mem::take(&mut *gpu.pace()).stack(), Stack::Full);
    };
    let sides = [Some(&gpu), None];
    assert_eq!(Pace::default().stack(), Stack::Short);
    overflows(nearest(sides[0], &scene, query, rays) == nearest(None, &scene, query, rays));
    overflows(any(sides[0], &scene, query, rays) == any(None, &scene, query, rays));
    let first_few = query.with_max_hits(20);
    overflows(all(sides[0], &scene, first_few, rays) == all(None, &scene, first_few, rays));
    let [found, expected] = sides.map(|side| run(side, Count::of(&scene, query), rays));
    overflows(found == expected);
    let [found, expected] = sides.map(|side| run(side, Sums::of(&scene, query), rays).sums);
    overflows(found == expected);
}
