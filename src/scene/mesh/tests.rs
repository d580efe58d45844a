use bytemuck::cast_slice;

use super::*;
use crate::geometry::vector::{add, scale};
use crate::scene::bvh::{EMPTY, LEAF};
use crate::testing::{bumpy_ball, rods};

/// The leaves whose boxes, and all those above them, hold a point.
fn packs_at(tree: &MeshTree, link: u32, point: [f32; 3], found: &mut Vec<u32>) {
    if link & LEAF != 0 {
        return found.push(link & !LEAF);
    }
    let children = tree.nodes[link as usize].children();
    for child in children.filter(|child| child.bounds.overlaps(&Bounds::around([point]))) {
        packs_at(tree, child.link, point, found);
    }
}

fn height(tree: &MeshTree, link: u32) -> usize {
    let below = |child: crate::scene::bvh::Child| height(tree, child.link);
    tree.nodes
        .get(link as usize)
        .map_or(0, |node| 1 + node.children().map(below).max().unwrap_or(0))
}

#[test]
fn a_split_tree_leads_to_every_point_of_every_triangle_at_any_scale() {
    for factor in [1.0, 1e-12, 1e12] {
        let (vertices, triangles) = rods(1, 100);
        let mesh = Mesh::new(vertices.iter().map(|&it| scale(it, factor)), triangles).unwrap();
        let (tree, mut random) = (&mesh.listed().tree, fastrand::Rng::with_seed(2));
        assert_ne!(tree.split_root, 0);
        assert_eq!(tree.height, height(tree, 0).max(height(tree, tree.split_root)));
        let mut met = [Vec::new(), Vec::new()];
        for (index, pack) in (0..).zip(&tree.packs) {
            for [a, b, c] in pack.triangles().flat_map(|triangle| [triangle; 20]) {
                // Half of them are on an edge.
                let (u, v) = (random.f32(), random.f32() * f32::from(random.u8(..2)));
                let point = add(a, add(scale(sub(b, a), u), scale(sub(c, a), v * (1.0 - u))));
                for (root, met) in [0, tree.split_root].into_iter().zip(&mut met) {
                    let before = met.len();
                    packs_at(tree, root, point, met);
                    assert!(met[before..].contains(&index), "{point:?} from node {root}");
                }
            }
        }
        assert!(3 * met[1].len() < met[0].len(), "{} and {}", met[0].len(), met[1].len());
    }
}

#[test]
fn a_smooth_or_a_deformed_mesh_has_no_split_tree() {
    let (vertices, triangles) = bumpy_ball(1, 60, 60);
    let round = vertices.iter().map(|&it| crate::geometry::vector::normalize(it));
    assert_eq!(Mesh::new(round, triangles).unwrap().listed().tree.split_root, 0);

    let (vertices, triangles) = rods(1, 100);
    let built = Mesh::new(vertices.clone(), triangles).unwrap();
    let deformed = [(); 2].map(|()| built.with_vertices(vertices.clone()).unwrap());
    assert_eq!(deformed[0].listed().tree.nodes, built.listed().tree.whole());
    assert_eq!(deformed[0].listed().tree.split_root, 0);
    assert_ne!(deformed[0].0.kin.family, built.0.kin.family);
    assert_eq!(deformed[0].0.kin.family, deformed[1].0.kin.family);
}

#[test]
fn a_large_build_holds_each_triangle_once_and_is_the_same_on_any_number_of_threads() {
    let (vertices, triangles) = bumpy_ball(1, 150, 150);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Mesh::new(vertices.clone(), triangles.clone()).unwrap())
    });
    let tree = &one.listed().tree;
    assert_eq!(tree.nodes, three.listed().tree.nodes);
    assert_eq!(cast_slice::<_, u8>(&tree.packs), cast_slice::<_, u8>(&three.listed().tree.packs));

    let links = tree.whole().iter().flat_map(|node| node.links);
    let leaves = links.filter(|link| (LEAF..EMPTY).contains(link));
    let mut held: Vec<u32> =
        leaves.flat_map(|link| tree.packs[(link & !LEAF) as usize].indices).collect();
    held.retain(|&index| index != TrianglePack::UNUSED);
    held.sort_unstable();
    assert!(held.into_iter().eq(0..triangles.len() as u32));
}

#[test]
fn any_finite_vertices_make_a_tree_that_holds_each_triangle() {
    let values = [0.0, 1.0, -1.0, 1e-44, 1e-30, 1e20, -1e30, f32::MAX, f32::MIN];
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let rare = random.usize(1..100);
        let mut value = |_| match random.usize(..rare) {
            0 => values[random.usize(..values.len())],
            _ => random.f32() * (seed % 3) as f32,
        };
        let vertices: Vec<[f32; 3]> = (0..900).map(|_| from_fn(&mut value)).collect();
        let mesh = Mesh::new(vertices, (0..300).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap();
        let held = mesh.listed().tree.packs.iter().flat_map(TrianglePack::triangles);
        assert_eq!(held.count(), 300, "seed {seed}");
    }
}

#[test]
fn a_build_stops_soon_after_it_is_cancelled() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    let count = 400_000;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    // Each triangle is asked for when it gets its box, and again when it is packed.
    for (last_wanted, most) in [(1, count / 2), (count, count), (count + 1, count + count / 2)] {
        let (token, asked) = (crate::CancelToken::new(), AtomicUsize::new(0));
        let corners = |index: u32| {
            if asked.fetch_add(1, Ordering::Relaxed) + 1 == last_wanted {
                token.cancel();
            }
            [0.0, 0.5, 1.0].map(|it| [index as f32 + it, it * it, 0.0])
        };
        assert!(pool.install(|| MeshTree::build(count, corners, Stop::on(&token))).is_err());
        assert!(asked.into_inner() <= most, "cancelled at {last_wanted}");
    }
}
